"""Tuning a process of our own, which makes few reference cycles and many short-lived buffers."""

import gc


def tune() -> None:
    gc.set_threshold(100_000)
    # Once glibc has freed a block this large, it reuses smaller ones instead of mapping and zeroing fresh pages.
    bytes(30 << 20)
