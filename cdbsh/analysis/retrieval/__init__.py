"""The few KB that answer a question."""
