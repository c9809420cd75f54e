"""Readers turn one agent's transcript into events. Each module with a `PLUGIN` is one."""
