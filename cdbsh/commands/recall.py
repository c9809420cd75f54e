"""Ask questions."""
