"""The `cdbsh` program."""

import os
import sys

from cdbsh.core import memory


def main() -> None:
    memory.tune()
    from cdbsh.programs._run import run

    os._exit(run(sys.argv[1:]))  # tearing the modules down would be a tenth of a one-shot command
