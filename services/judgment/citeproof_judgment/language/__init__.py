"""What code alone can tell of English and Korean text."""
