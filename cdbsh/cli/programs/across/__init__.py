"""Across many sessions."""
