"""Many images: discovery, sync and search."""
