"""What a ranker is given."""
