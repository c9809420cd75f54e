"""A home of its own for each test, tool and benchmark, so that none can reach a real history, library or rc file."""

import os
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

# How the variables start by which an agent moves its files, or a person changes what we print.
UNSET = (
    "APPDATA",
    "CLAUDE",
    "CLINE_",
    "CODEX_",
    "COPILOT_",
    "CURSOR_",
    "GEMINI_",
    "INSPECT_",
    "KILO_",
    "MSWEA_",
    "NO_COLOR",
    "OPENCODE_",
    "OPENHANDS_",
    "PAGER",
    "PI_",
    "QWEN_",
    "VSCODE_",
    "XDG_",
)


@contextmanager
def scratch_home():
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        kept = {name: value for name, value in os.environ.items() if not name.startswith(UNSET)}
        ours = {"HOME": str(home), "USERPROFILE": str(home), "CDBSH_HOME": str(home / "state"), "TZ": "UTC"}
        with patch.dict(os.environ, kept | ours, clear=True):
            getattr(time, "tzset", lambda: None)()
            yield home
