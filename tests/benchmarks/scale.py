"""Time and memory on made-up input at two sizes, and at the limits: python -m tests.benchmarks.scale"""

import base64
import gzip
import os
import random
import resource
import subprocess
import sys
import time
from functools import partial

from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

from cdbsh.shell.completion import ShellCompleter
from cdbsh.shell.dispatch import Shell
from tests.benchmarks.common import CDBSH, medians, print_table, run, seconds
from tests.sessions import PNG, Transcript
from tests.tools.scratch import scratch_home

RANDOM = random.Random(0)
WORDS = ["".join(RANDOM.choices("etaoinshrdlucmfw", k=RANDOM.randint(2, 9))) for _ in range(20_000)]
LINES = [" ".join(WORDS[int(len(WORDS) ** RANDOM.random()) - 1] for _ in range(10)) for _ in range(50_000)]
MEMORY_CAP = 2 << 30

# A child of this large process would start with its peak memory, so a small one starts it and reports.
PEAK = """import resource, subprocess, sys
print(subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL), resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def write_session(path, steps, step):
    with path.open("wb") as file:
        for first in range(0, steps, 100):
            session = Transcript(f"Work on part {first}.", session=path.stem)
            session.prefix = f"{first}-"
            for number in range(first, min(first + 100, steps)):
                step(session, number)
            file.write(session.bytes())
    return path


def read_a_file(session, number):
    session.read(f"/srv/app/module{number % 900}.py", "\n".join(RANDOM.choices(LINES, k=63)))


def measured(*arguments, cap=resource.RLIM_INFINITY):
    """Seconds, peak megabytes, and the error if there was one."""
    limit = partial(resource.setrlimit, resource.RLIMIT_AS, (cap, cap))
    start = time.perf_counter()
    done = subprocess.run(
        [sys.executable, "-c", PEAK, CDBSH, *arguments], capture_output=True, text=True, preexec_fn=limit
    )
    code, kilobytes = map(int, done.stdout.split())
    return (
        f"{time.perf_counter() - start:.2f} s",
        f"{kilobytes // 1024} MB",
        done.stderr.rpartition(".jsonl: ")[2].strip() if code else "",
    )


def first_byte(*arguments):
    with subprocess.Popen([CDBSH, *arguments], stdout=subprocess.PIPE) as process:
        taken = seconds(partial(process.stdout.read, 1))
        process.kill()
    return taken


def slowest_completion(image):
    shell = Shell()
    shell.attach(str(image))
    complete = ShellCompleter(shell).get_completions
    typed = ("w", "x ", "x 5", "bt --tool ", "file module8", "grep --k")
    jobs = {line: lambda line=line: list(complete(Document(line), CompleteEvent())) for line in typed}
    shell.evaluate("help")  # which imports every command
    return [max(medians(jobs, rounds).values()) for rounds in (1, 5)]


def transcript_rows(home):
    for steps in (5000, 50_000):
        path, image = write_session(home / "large.jsonl", steps, read_a_file), home / f"image{steps}"
        ingest = measured("ingest", path, "-o", image)
        index = measured("attach", image, "-c", f"ws {WORDS[900]}")
        lines = ("x 5", f"ws {WORDS[800]} {WORDS[5]}", "grep zebra")
        taken = medians({line: partial(run, CDBSH, "attach", image, "-c", line) for line in lines}, 3)
        first, later = slowest_completion(image)
        yield (
            f"{path.stat().st_size / 1e6:.0f} MB, {steps * 2:,} pages",
            *(", ".join(ingest[:2]), index[0], f"{first_byte('attach', image, '-c', 'bt'):.2f} s"),
            *(*(f"{value:.2f} s" for value in taken.values()), f"{first * 1000:.1f} ms, then {later * 1000:.1f}"),
        )


def library_rows(home):
    for count in (500, 5000):
        os.environ["CDBSH_HOME"], folder = str(home / f"library{count}"), home / f"sessions{count}"
        folder.mkdir()
        for number in range(count):
            write_session(folder / f"{number}.jsonl", 10, read_a_file)
        jobs = [("sync", folder), ("sync", folder), ("search", f"{WORDS[800]} {WORDS[5]}"), ("sessions",)]
        yield f"{count:,} sessions", *(f"{seconds(partial(run, CDBSH, *job)):.2f} s" for job in jobs)


def limit_rows(home):
    picture = base64.b64encode(PNG[:-12] + RANDOM.randbytes(150_000) + PNG[-12:]).decode()
    block = {"type": "image", "source": {"type": "base64", "data": picture}}
    path = home / "odd.jsonl"
    opening = Transcript().bytes()
    inputs = {
        "A picture of 150 KB, 3,000 times": lambda: write_session(path, 3000, lambda s, _: s.tool("Shot", {}, [block])),
        "A line of 70 MB": lambda: write_session(
            path, 1, lambda s, _: s.run("cat", "\n".join(RANDOM.choices(LINES, k=1_060_000)))
        ),
        "A line of 300 MB": lambda: path.write_bytes(opening + b'{"a": "' + b"x" * 300_000_000),
        "10 million open brackets": lambda: path.write_bytes(opening + b'{"a": ' + b"[" * 10_000_000),
        "4 GB of lines in 4 MB of gzip": lambda: path.write_bytes(gzip.compress(opening * 100_000) * 150),
    }
    for name, write in inputs.items():
        write()
        yield name, *measured("ingest", path, "-o", home / "odd", cap=MEMORY_CAP)


if __name__ == "__main__":
    with scratch_home() as home:
        headings = ["Transcript", "Ingest", "First `ws`", "`bt` starts", "`x`", "`ws`", "`grep`", "Slowest completion"]
        print_table(headings, transcript_rows(home))
        print_table(["Library", "First `sync`", "Next `sync`", "`search`", "`sessions`"], library_rows(home))
        print_table(["Input, under a cap of 2 GB", "Ingest", "Memory", "Refusal"], limit_rows(home))
