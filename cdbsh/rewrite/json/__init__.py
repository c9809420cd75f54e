"""Changing JSON in place, so that all else stays byte for byte."""
