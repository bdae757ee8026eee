"""PDFs, from words on pages to text with the positions that are printed there."""
