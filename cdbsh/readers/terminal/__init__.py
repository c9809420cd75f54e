"""Coding agents that run in a terminal."""
