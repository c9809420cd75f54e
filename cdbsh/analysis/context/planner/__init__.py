"""The context that a fixed budget should have held, and a replay that compares it with other policies."""
