"""Logs and traces of requests to a model, from any program."""
