"""What the benchmarks share."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

CDBSH = str(Path(sys.executable).with_name("cdbsh"))


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, check=True, **options).stdout


def answer(*arguments):
    return json.loads(run(CDBSH, *arguments, "--json"))


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(jobs, rounds, measure=seconds):
    """The jobs take turns, so that a busy moment falls on all alike."""
    taken = [{name: measure(job) for name, job in jobs.items()} for _ in range(rounds)]
    return {name: statistics.median(one[name] for one in taken) for name in jobs}


def bytes_under(folder):
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def print_table(headings, rows):
    for line in [headings, ["---"] * len(headings), *rows]:
        print("| " + " | ".join(map(str, line)) + " |", flush=True)
    print()
