"""Gates find what must not reach a new context."""
