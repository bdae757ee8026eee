"""Claim charts: the order of their steps, and their exports."""
