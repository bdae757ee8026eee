"""The Analyze job: the order of its steps, and nothing paid for lost or bought twice."""
