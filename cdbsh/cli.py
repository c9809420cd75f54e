"""The `cdbsh` program."""

import gc
import os
import sys


def main() -> None:
    # Collecting while the modules load, and tearing them down at the end, would be a fifth of a one-shot command.
    gc.set_threshold(100_000)
    from cdbsh.programs._run import run

    os._exit(run(sys.argv[1:]))
