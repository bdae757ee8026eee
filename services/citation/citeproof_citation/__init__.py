"""The citation service: URLs, brands and every figure, as pure functions. Private."""
