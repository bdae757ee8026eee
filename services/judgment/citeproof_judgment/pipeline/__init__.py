"""Steps A to E, which are the same for every judge."""
