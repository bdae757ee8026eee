"""Reading files and pages into text whose every sentence has a position."""
