"""Research: routing a question, and the order of its tools."""
