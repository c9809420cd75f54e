"""The `cdbsh` program."""

import os
import sys

from cdbsh.system import memory


def main() -> None:
    memory.tune()  # before the imports, which it spares their garbage collections
    if sys.argv[1:2] == ["hook"]:  # an agent is waiting, so the shell is never loaded
        from cdbsh.live.hooks import entry

        code = entry.main(sys.argv[2:])
    else:
        from cdbsh.cli.run import run

        code = run(sys.argv[1:])
    os._exit(code)  # tearing the modules down would be a tenth of a one-shot command
