"""Keeping a live conversation within a budget of tokens, by the planner's cuts."""
