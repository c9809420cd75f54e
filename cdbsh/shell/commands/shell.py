"""`shell` and `!`: a program, run from the prompt."""

import os
import subprocess
from typing import Annotated

from cdbsh.core.errors import UsageError
from cdbsh.framework.declare import Param, command
from cdbsh.render.answers import Notice
from cdbsh.shell.dispatch import Shell


@command("shell git status", aliases=("!",))
def shell(
    shell: Shell,
    line: Annotated[
        str,
        Param(
            "PROGRAM",
            "a line for your shell; by default the shell itself",
            completes="file",
            rest=True,
            late_options="text",
        ),
    ] = "",
) -> Notice:
    """Run a program, and come back.

    It works only when you type it at the prompt, and never in a script.
    """
    if not shell.at_terminal:
        raise UsageError("`shell` works only when it is typed at the prompt; in a script, `pipe` runs a program")
    done = subprocess.run(line or os.environ.get("SHELL") or os.environ.get("COMSPEC") or "sh", shell=True, check=False)
    return Notice(f"It exited with {done.returncode}." if done.returncode else "")
