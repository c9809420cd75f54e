"""Count the cost."""
