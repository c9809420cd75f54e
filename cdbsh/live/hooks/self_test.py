"""Trying the installed hook on a fake credential, since a guard can be silently off."""

import json
import os
import secrets
import subprocess

from cdbsh.core.errors import GateError
from cdbsh.core.verdict import MASK
from cdbsh.live.hooks.dialect import TIMEOUT_SECONDS, Dialect
from cdbsh.live.hooks.settings import installed_command
from cdbsh.system import files
from cdbsh.text.display import one_line

_HARMLESS = "region = self-test"


def self_test(dialect: Dialect) -> None:
    """Runs the very command that the settings hold, through a shell as the agent does, but not the agent itself."""
    fake = "ghp_" + secrets.token_hex(18)
    told = {
        "hook_event_name": dialect.result_event,
        "session_id": "self-test",
        "tool_name": dialect.shell_tool,
        "tool_input": {"command": "printenv"},
        "tool_response": dialect.sample_response(f"{_HARMLESS}\ntoken = {fake}\n"),
    }
    with files.scratch_folder() as scratch:
        done = subprocess.run(
            installed_command(dialect),
            shell=True,
            input=json.dumps(told),
            capture_output=True,
            text=True,
            cwd=scratch,
            env=os.environ | {"CDBSH_HOME": str(scratch)},
            timeout=TIMEOUT_SECONDS,
        )
    if done.returncode or fake in done.stdout or not (MASK in done.stdout and _HARMLESS in done.stdout):
        said = one_line((done.stderr or done.stdout).replace(fake, MASK), 300)
        raise GateError(
            f"the hooks are in place, but their self-test failed ({said}); "
            f"repair that, or take them out with `cdbsh uninstall {dialect.name}`"
        )
