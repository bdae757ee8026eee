"""The judgment service: statements, and later their verdicts. Private."""
