"""Monitors: questions that are asked again and again, their runs, and their reports."""
