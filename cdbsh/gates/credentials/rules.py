"""Where `KEY_LINE` was. This file goes when nothing imports it."""

from cdbsh.gates.credentials.values import KEY_LINE

__all__ = ["KEY_LINE"]
