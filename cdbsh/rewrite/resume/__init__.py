"""A session, handed back to its agent."""
