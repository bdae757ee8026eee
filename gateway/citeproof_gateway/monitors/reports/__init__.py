"""Gathering what a report needs. The citation service works out its figures."""
