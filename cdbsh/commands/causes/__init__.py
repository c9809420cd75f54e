"""Find out why."""
