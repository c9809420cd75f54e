"""Hooks: the programs that an agent runs around each prompt, call, result and compaction."""
