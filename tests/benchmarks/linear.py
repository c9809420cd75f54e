"""Every command and program at two sizes: python -m tests.benchmarks.linear FOLDER [NAME...]

The Claude Code sessions under FOLDER are joined end to end, as often as it takes. Each figure is the CPU time of a
whole process, once `sync` and a first `ws` have run. It walks the registries, so a new command is timed too.
"""

import json
import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

from cdbsh.cli.registry import PROGRAMS
from cdbsh.shell.dispatch import COMMANDS, Shell
from tests.benchmarks.common import CDBSH, example_arguments, print_table, run
from tests.tools.scratch import scratch_home

SIZES = (9_700, 96_500)
SESSION = "00000000-0000-4000-8000-000000000000"
ID_KEYS = ("uuid", "id", "tool_use_id", "requestId")
WAITS_OR_DECIDES = {
    *("attach", "clear", "define", "follow", "mask", "peek", "pipe", "quit", "revoke", "shell", "source", "tombstone"),
    *("allow", "completion", "demo", "gate", "gateway", "install", "mcp", "run", "uninstall"),
}
LAST = ("resume", "forget")  # in this order, since they change the library
PROGRAM_ARGUMENTS = {
    "ingest": "{transcript} -o out",
    "check": "last",
    "search": "which test failed",
    "forget": SESSION,
    "restore": "last -o out --include-sealed",
    "resume": "last --at {page}",
    "scrub": "{transcript} -o out/scrubbed.jsonl",
    "slim": "{transcript} -b 30000 -o out/slim.jsonl",
}


def conversations(folder):
    """The records of each session's main thread, with ids that no other copy of it has."""
    for copy in count():
        for number, file in enumerate(sorted(folder.rglob("*.jsonl"))):

            def renamed(fields, suffix=f"-{copy}-{number}"):
                return fields | {key: fields[key] + suffix for key in ID_KEYS if isinstance(fields.get(key), str)}

            for line in file.read_text("utf-8").split("\n"):
                try:
                    record = json.loads(line, object_hook=renamed)
                except ValueError:
                    continue
                if "uuid" in record and record.get("type") != "progress" and not record.get("isSidechain"):
                    yield record


def join(folder, path, pages):
    parent = None
    with path.open("w", encoding="utf-8") as file:
        for record in conversations(folder):
            file.write(json.dumps(record | {"parentUuid": parent, "sessionId": SESSION}) + "\n")
            parent, content = record["uuid"], record.get("message", {}).get("content", [])
            if (pages := pages - (1 if isinstance(content, str) else len(content))) <= 0:
                return


def cpu_seconds(*arguments):
    shutil.rmtree("out", ignore_errors=True)
    with subprocess.Popen([CDBSH, *arguments], stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True) as process:
        error = process.stderr.read()
        usage = os.wait4(process.pid, 0)[2]
    if "Usage" in error or "internal error" in error:
        raise SystemExit(f"{arguments}: {error}")
    taken = usage.ru_utime + usage.ru_stime
    print(f"{taken:6.2f} s", arguments[0], arguments[-1], file=sys.stderr)
    return taken


def timings(folder, pages, names):
    with scratch_home() as home:
        os.chdir(home)
        transcript = home / ".claude/projects/joined" / f"{SESSION}.jsonl"
        transcript.parent.mkdir(parents=True)
        join(folder, transcript, pages)
        taken = {"cdbsh sync": cpu_seconds("sync")}
        run(CDBSH, "attach", "last", "-c", "ws index")
        shell = Shell()
        shell.attach("last")
        image = shell.image
        page, arguments = example_arguments(image)
        print(f"{len(image.pages):,} pages, {transcript.stat().st_size / 1e6:.0f} MB\n", flush=True)
        for declared in COMMANDS:
            if declared.name not in {*WAITS_OR_DECIDES, *LAST} and declared.name in (names or [declared.name]):
                line = " ".join([declared.name, *arguments(declared).values()])
                taken[declared.name] = cpu_seconds("attach", "last", f"-c=frame {page}", "-c=break error", f"-c={line}")
        for name in [*(declared.name for declared in PROGRAMS if declared.name not in LAST), *LAST]:
            if name not in {*WAITS_OR_DECIDES, "sync"} and f"cdbsh {name}" in (names or [f"cdbsh {name}"]):
                given = PROGRAM_ARGUMENTS.get(name, "").format(transcript=transcript, page=page)
                taken[f"cdbsh {name}"] = cpu_seconds(name, *given.split())
        return len(image.pages), taken


def main(folder, *names):
    (few, small), (many, large) = (timings(Path(folder).resolve(), pages, names) for pages in SIZES)
    rows = [
        (f"`{name}`", f"{taken:.2f} s", f"{large[name]:.2f} s", f"{large[name] / taken * 10 * few / many:.1f}x")
        for name, taken in small.items()
    ]
    print_table(["Command", f"{few:,} pages", f"{many:,} pages", "Growth for ten times the pages"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
