"""Whether a gateway is holding a session within its budget, for the hook that may then skip a compaction.

It is a small file for each session: the gateway's process id, and how many turns in a row have missed the budget.
"""

import os
import time
from pathlib import Path

from cdbsh.live.admission import records
from cdbsh.system import files

MISSED_TURNS = 3  # in a row, after which the agent must be free to compact
FRESH_SECONDS = 3600


def record(session: str, missed_turns: int) -> None:
    file = _file(session)
    files.make_folder(file.parent)
    files.write(file, b"%d %d" % (os.getpid(), missed_turns), durable=False)


def is_holding(session: str) -> bool:
    """False on any doubt, since a compaction that is wrongly skipped can end the session."""
    file = _file(session)
    try:
        process, missed_turns = map(int, file.read_bytes().split())
        if os.name == "posix":
            os.kill(process, 0)  # sends nothing, and fails if the gateway is gone
        return missed_turns < MISSED_TURNS and time.time() - file.stat().st_mtime < FRESH_SECONDS
    except (OSError, ValueError, OverflowError):
        return False


def _file(session: str) -> Path:
    return records.folder_of(session) / "holding"
