"""Syncing a running session, and handing back after a compaction what the agent must not forget.

Both take longer the longer the session is, so a process of its own does them while the agent goes on.
"""

import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.errors import CdbshError
from cdbsh.live.admission import records
from cdbsh.live.hooks.dialect import HookEvent
from cdbsh.system import files

HAND_BACK_BYTES = 8_000  # Claude Code takes 10,000 characters whole, and Codex 2,500 tokens
WAIT_SECONDS = 5  # for a hand-back, once. One that takes longer goes with a later prompt or result
POLL_SECONDS = 0.05
_PREFACE = "cdbsh kept this from before the compaction, quoted from the transcript; #N is a page.\n\n"


class Job(NamedTuple):
    session: str
    transcript: str
    wants_hand_back: bool


def start_in_background(program: list[str], event: HookEvent) -> None:
    """`program` is to call `keep` on the job that it reads."""
    import subprocess  # slow to import, and most hooks only look whether a hand-back is owed

    if not Path(event.transcript).is_file():
        return
    wants_hand_back = event.moment != "end" and not event.is_subagents
    if wants_hand_back:
        _prepared_file(event.session).unlink(missing_ok=True)
    job = Job(session=event.session, transcript=event.transcript, wants_hand_back=wants_hand_back)
    # With none of our pipes, which the agent would wait for, and out of reach of its signals.
    silent = subprocess.DEVNULL
    worker = subprocess.Popen(program, stdin=subprocess.PIPE, stdout=silent, stderr=silent, start_new_session=True)
    assert worker.stdin
    with worker.stdin as pipe:
        pipe.write(json.dumps(job._asdict()).encode())


def keep(job: Job, gates: Sequence[str]) -> None:
    try:
        _sync(job.transcript, gates)
        outcome = {"text": _essentials(job.transcript, gates)} if job.wants_hand_back else {}
    except (CdbshError, OSError) as error:  # nobody reads this process's output, so the next hook tells of it
        outcome = {"failure": str(error)}
    if job.wants_hand_back:
        files.make_folder(records.folder_of(job.session))
        files.write(_prepared_file(job.session), json.dumps(outcome).encode(), durable=False)


def ask_for_hand_back(program: list[str], event: HookEvent) -> None:
    """It is ready, unless the summary came sooner than the sync, or the agent gave no warning."""
    prepared = _prepared_file(event.session)
    if not prepared.exists():
        Path(event.transcript).stat()  # the person is told if it is missing
        start_in_background(program, event)
    files.make_folder(prepared.parent)
    _owed_file(event.session).touch(0o600)
    deadline = time.monotonic() + WAIT_SECONDS
    while not prepared.exists() and time.monotonic() < deadline:
        time.sleep(POLL_SECONDS)


def hand_back(event: HookEvent) -> str:
    """Empty unless one is owed and ready. Of hooks that run at once, only one gets it."""
    prepared = _prepared_file(event.session)
    try:
        outcome = json.loads(prepared.read_bytes())
        _owed_file(event.session).unlink()
    except FileNotFoundError:
        return ""
    prepared.unlink(missing_ok=True)
    if "failure" in outcome:
        raise CdbshError(outcome["failure"])
    return str(outcome["text"])


def _sync(transcript: str, gates: Sequence[str]) -> None:
    from cdbsh.gates.chain import Chain
    from cdbsh.library.discovery import transcripts
    from cdbsh.library.sync import sync

    sync(transcripts([Path(transcript)]), Chain(gates))


def _essentials(transcript: str, gates: Sequence[str]) -> str:
    from cdbsh.analysis.handoff.document import essentials
    from cdbsh.gates.chain import Chain
    from cdbsh.image.pager import Pager
    from cdbsh.library.lookup import open_transcript

    text = essentials(Pager(open_transcript(transcript, Chain(gates))), HAND_BACK_BYTES - len(_PREFACE))
    return text and _PREFACE + text


def _prepared_file(session: str) -> Path:
    return records.folder_of(session) / "hand-back"


def _owed_file(session: str) -> Path:
    return records.folder_of(session) / "owed"
