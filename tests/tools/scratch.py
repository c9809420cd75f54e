"""A home of its own for each test, tool and benchmark, so that none can reach a real history, library or rc file."""

import os
import time
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

UNSET = (
    *("CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "PI_CODING_AGENT_DIR", "COPILOT_HOME"),
    *("MSWEA_GLOBAL_CONFIG_DIR", "XDG_DATA_HOME", "XDG_CONFIG_HOME", "NO_COLOR", "PAGER"),
)


@contextmanager
def scratch_home():
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        home = Path(folder).resolve()
        kept = {name: value for name, value in os.environ.items() if name not in UNSET}
        ours = {"HOME": str(home), "USERPROFILE": str(home), "CDBSH_HOME": str(home / "state"), "TZ": "UTC"}
        with patch.dict(os.environ, kept | ours, clear=True):
            getattr(time, "tzset", lambda: None)()
            yield home
