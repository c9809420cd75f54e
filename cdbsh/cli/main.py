"""The `cdbsh` program."""

import os
import sys

from cdbsh.cli.run import run
from cdbsh.system import memory


def main() -> None:
    memory.tune()

    os._exit(run(sys.argv[1:]))  # tearing the modules down would be a tenth of a one-shot command
