"""The persistence service: the only one that knows the tables. Private."""
