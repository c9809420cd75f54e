"""Undoing what hides text from a rule."""
