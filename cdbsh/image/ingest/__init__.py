"""From a transcript to an image."""
