"""What can be learned from one image. Works on pages, never on an agent's format."""
