"""Agents that began in an editor."""
