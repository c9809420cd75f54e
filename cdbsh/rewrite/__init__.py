"""Writing what may leave: the write-time gate, and scrubbed or slimmed copies of a transcript."""
