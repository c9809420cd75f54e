"""Copies of a transcript: scrubbed, or slimmed."""
