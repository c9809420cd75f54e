"""A copy to resume."""
