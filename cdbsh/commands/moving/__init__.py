"""Move through time."""
