"""Declaring, parsing and invoking a command."""
