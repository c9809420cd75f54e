"""Finding credentials."""
