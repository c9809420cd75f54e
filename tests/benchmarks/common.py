"""What the benchmarks share."""

import json
import statistics
import subprocess
import sys
import time
from pathlib import Path

from cdbsh.gates.chain import Chain
from cdbsh.image.opening import open_image
from cdbsh.image.pager import Pager
from cdbsh.library.catalog import Catalog
from cdbsh.library.discovery import transcripts
from cdbsh.library.sync import sync
from tests.tools.scratch import scratch_home

CDBSH = str(Path(sys.executable).with_name("cdbsh"))


def run(*command, **options):
    return subprocess.run(list(map(str, command)), capture_output=True, check=True, **options).stdout


def answer(*arguments):
    return json.loads(run(CDBSH, *arguments, "--json"))


def images(folder):
    """The image of each session under a folder, in a scratch library."""
    with scratch_home():
        gate = Chain()
        sync(transcripts([folder]), gate)
        with Catalog(gate) as catalog:
            listed = sorted(catalog.sessions.values(), key=lambda one: one.source)
        yield from (Pager(open_image(one.folder, gate)) for one in listed)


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


def example_arguments(image):
    """A page worth asking about, and a function that gives a command its first argument, by name."""
    edits = [page for page in image.pages if page.action == "edit" and page.paths]
    page = edits[-1] if edits else image.pages[0]
    path = next(iter(page.paths), "")
    values = {"QUESTION": "which test failed and why?", "PATTERN": "error", "TEXT": "error", "PAGE": str(page.number)}
    values |= {
        "FILE": "--force report.html",
        "PATH": path,
        "PATH[@PAGE]": path,
        "TARGET": "last",
        "WHAT": "error",
        "SETTING": "width 80",
    }

    def arguments(declared):
        first = [one for one in declared.parameters if one.is_required and one.spec.metavar in values][:1]
        return {one.name: values[one.spec.metavar] for one in first}

    return page.number, arguments
