"""Readers turn one agent's transcript into events. Each module with a `PLUGIN`, in one of these folders, is one."""

GROUPS = ("terminal", "editors", "harnesses", "api")
