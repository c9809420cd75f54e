"""What the session's files held, and how they changed."""
