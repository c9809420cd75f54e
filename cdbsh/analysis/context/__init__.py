"""What the model's context held, and what that cost."""
