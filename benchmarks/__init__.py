"""Benchmarks. Each prints ratios to a baseline measured in the same run; docs/figures.md has the methods."""
