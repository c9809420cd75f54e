"""Use the library."""
