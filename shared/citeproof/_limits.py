"""Limits that more than one service keeps to."""

MAX_DOCUMENT_BYTES = 50 * 2**20
