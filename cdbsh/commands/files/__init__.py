"""Rebuild files."""
