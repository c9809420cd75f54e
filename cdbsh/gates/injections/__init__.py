"""Finding planted instructions."""
