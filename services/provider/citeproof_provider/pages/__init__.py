"""Opening URLs that come from strangers."""
