"""Finding the brands that an answer names, and its stance toward each."""
