"""Writing records, for the copies that `slim` and `resume` make."""
