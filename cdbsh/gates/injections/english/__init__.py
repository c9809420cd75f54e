"""The rules for English, and the parts from which they are built."""
