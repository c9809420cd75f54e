"""A copy to share."""
