"""Keep and search every session."""
