"""The files that lie around a transcript."""
