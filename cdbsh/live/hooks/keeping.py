"""Syncing a running session, and handing back after a compaction what the agent must not forget.

Both take longer the longer the session is, so a process of its own does them while the agent goes on.
"""

import json
import subprocess
from collections.abc import Sequence
from pathlib import Path

from cdbsh.live.admission import records
from cdbsh.live.hooks.dialect import HookEvent, Json
from cdbsh.system import files
from cdbsh.text.encoding import decode, encode

HAND_BACK_BYTES = 8_000  # Claude Code takes 10,000 characters whole, and Codex 2,500 tokens
_PREFACE = "cdbsh kept this from before the compaction, quoted from the transcript; #N is a page.\n\n"


def start_in_background(program: list[str], event: HookEvent, told: Json) -> None:
    """`program` is to call `keep` on the same event."""
    if not Path(event.transcript).is_file():
        return
    _prepared_file(event).unlink(missing_ok=True)
    # With none of our pipes, which the agent would wait for, and out of reach of its signals.
    silent = subprocess.DEVNULL
    worker = subprocess.Popen(program, stdin=subprocess.PIPE, stdout=silent, stderr=silent, start_new_session=True)
    assert worker.stdin
    with worker.stdin as pipe:
        pipe.write(json.dumps(told).encode())


def keep(event: HookEvent, gates: Sequence[str]) -> None:
    _sync(event, gates)
    if event.moment == "compaction" and not event.is_subagents:
        files.make_folder(_prepared_file(event).parent)
        files.write(_prepared_file(event), encode(_essentials(event, gates)), durable=False)


def hand_back(event: HookEvent, gates: Sequence[str]) -> str:
    """It is ready, unless the summary came sooner than the sync, or the agent gave no warning."""
    try:
        prepared = _prepared_file(event).read_bytes()
    except FileNotFoundError:
        _sync(event, gates)
        return _essentials(event, gates)
    _prepared_file(event).unlink()
    return decode(prepared)


def _sync(event: HookEvent, gates: Sequence[str]) -> None:
    from cdbsh.gates.chain import Chain
    from cdbsh.library.discovery import transcripts
    from cdbsh.library.sync import sync

    sync(transcripts([Path(event.transcript)]), Chain(gates))


def _essentials(event: HookEvent, gates: Sequence[str]) -> str:
    from cdbsh.analysis.handoff.document import essentials
    from cdbsh.gates.chain import Chain
    from cdbsh.image.pager import Pager
    from cdbsh.library.lookup import open_transcript

    text = essentials(Pager(open_transcript(event.transcript, Chain(gates))), HAND_BACK_BYTES - len(_PREFACE))
    return text and _PREFACE + text


def _prepared_file(event: HookEvent) -> Path:
    return records.folder_of(event.session) / "hand-back"
