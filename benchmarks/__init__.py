"""Benchmarks. Each prints ratios to a baseline measured in the same run; docs/benchmarks.md has the methods."""
