"""A driver for each real agent."""
