"""Rankers score chunks of text against a question."""
