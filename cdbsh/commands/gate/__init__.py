"""Work the gate."""
