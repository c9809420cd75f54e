"""Paths, and the files that lie around a transcript."""
