"""Limits that more than one service keeps to."""

MAX_DOCUMENT_BYTES = 50 * 2**20
# Of the text of one request's documents.
MAX_CHARACTERS_IN_ALL = 10_000_000
