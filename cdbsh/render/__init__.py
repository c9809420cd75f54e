"""Showing a result as text, JSON or a document."""
