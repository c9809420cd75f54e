"""The `cdbsh` program."""

import os
import sys

from cdbsh.system import memory


def main() -> None:
    memory.tune()
    from cdbsh.cli.run import run  # after the tuning, which spares the imports their garbage collections

    os._exit(run(sys.argv[1:]))  # tearing the modules down would be a tenth of a one-shot command
