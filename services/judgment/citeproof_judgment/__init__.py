"""The judgment service: documents, claims and their verdicts. Private."""
