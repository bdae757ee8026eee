"""Stored documents: keeping them with what is derived from them, and searching them all."""
