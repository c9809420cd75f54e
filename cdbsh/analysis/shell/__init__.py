"""Shell commands, read once into plain values. Nothing here needs an image."""
