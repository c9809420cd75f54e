"""What a change to the library costs: python -m tests.benchmarks.library CLAUDE_TRANSCRIPTS [SESSIONS]

The first table needs a folder of Claude Code transcripts, and compares with agentsview if that is on PATH.
"""

import os
import re
import resource
import shutil
import statistics
import sys
import time
import uuid
from functools import partial
from pathlib import Path

from tests.benchmarks.common import CDBSH, print_table, run
from tests.benchmarks.scale import read_a_file, write_session
from tests.sessions import Transcript
from tests.tools.scratch import scratch_home

GROWING_BYTES = 4_000_000
ROUNDS = 9
PEER_OFFLINE = {
    "DO_NOT_TRACK": "1",
    "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
    "AGENTSVIEW_NO_DAEMON": "1",
}


def timed(*command):
    """Seconds on the clock, and of CPU."""

    def cpu():
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    start, used = time.perf_counter(), cpu()
    run(*command, env=os.environ | PEER_OFFLINE)
    return time.perf_counter() - start, cpu() - used


def cells(timings):
    return [f"{statistics.median(column):.3f} s" for column in zip(*timings, strict=True)]


def add_turn(path, number):
    content = path.read_bytes()
    turn = Transcript(None, session=re.search(rb'"sessionId": ?"([^"]+)"', content)[1].decode())
    turn.prefix = f"turn{number}-"
    turn.prompt(f"One more thing, number {number}.")
    turn.reply(f"That was number {number}.")
    with path.open("ab") as file:
        file.write(turn.bytes() if content.endswith(b"\n") else b"\n" + turn.bytes())


def one_more_turn(home, transcripts):
    project = home / ".claude/projects/-history"
    project.mkdir(parents=True)
    for path in sorted(transcripts.rglob("*.jsonl")):
        shutil.copyfile(path, project / f"{uuid.uuid5(uuid.NAMESPACE_URL, path.name)}.jsonl")
    growing = min(project.iterdir(), key=lambda path: abs(path.stat().st_size - GROWING_BYTES))
    programs = {"cdbsh": CDBSH} | ({"agentsview": "agentsview"} if shutil.which("agentsview") else {})
    first = {name: timed(program, "sync") for name, program in programs.items()}
    rounds = []
    for number in range(ROUNDS):
        add_turn(growing, number)
        rounds.append({name: timed(program, "sync") for name, program in programs.items()})
    return [(name, *cells([first[name]]), *cells([one[name] for one in rounds])) for name in programs]


def forgetting(home, count):
    folder = home / "sessions"
    folder.mkdir()
    for number in range(count):
        write_session(folder / f"session-{number}.jsonl", 10, read_a_file)
    first = timed(CDBSH, "sync", folder)
    forgets = list(map(partial(timed, CDBSH, "forget"), [f"session-{number}" for number in (0, count // 2, count - 1)]))
    return [(f"{count:,} sessions", *cells([first]), *cells(forgets))]


if __name__ == "__main__":
    transcripts = Path(sys.argv[1]).absolute()
    with scratch_home() as home:
        print_table(["", "First `sync`", "CPU", "After one more turn", "CPU"], one_more_turn(home, transcripts))
    with scratch_home() as home:
        count = int(sys.argv[2]) if sys.argv[2:] else 2000
        print_table(["Library", "First `sync`", "CPU", "`forget`", "CPU"], forgetting(home, count))
