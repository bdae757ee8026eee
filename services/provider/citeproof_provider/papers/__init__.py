"""Finding papers: one module for each index, and the rules that they share."""
