"""Finding brand names in prose."""
