"""Compare the context policies on the main thread of every transcript in a folder, as a Markdown table.

    python tests/benchmarks/planner.py FOLDER [-b TOKENS]

`help plan` defines the figures. Images are made in a temporary folder, so the library is left alone.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from cdbsh.analysis.planner.replay import POLICIES, replay, scores
from cdbsh.commands._params import positive
from cdbsh.commands._settings import SETTINGS
from cdbsh.core.errors import CdbshError
from cdbsh.gates.chain import Chain
from cdbsh.image.opening import open_image
from cdbsh.image.writer import ingest

HEADINGS = ("Mean resident", "Peak resident", "Misses", "Faults served", "Faults refused", "Fault tokens", "Total")


def transcripts(folder):
    """A subagent's file belongs to its session."""
    found = (path for path in folder.rglob("*") if path.suffix in (".json", ".jsonl") and path.is_file())
    return sorted(path for path in found if "subagents" not in path.relative_to(folder).parts)


def turns_of(transcript, gate, budget):
    with TemporaryDirectory() as scratch:
        try:
            ingest(transcript, Path(scratch), gate)
            return list(replay(open_image(Path(scratch), gate), budget))
        except CdbshError as error:
            print(f"skipped: {error}", file=sys.stderr)
            return []


def table(policies):
    yield f"| Policy | {' | '.join(HEADINGS)} | Of keeping everything |"
    yield "|---|" + "--:|" * (len(HEADINGS) + 1)
    for score in policies:
        resident = score.mean_resident_tokens, score.peak_resident_tokens
        faults = score.misses, score.faults_served, score.faults_refused, score.fault_tokens
        figures = " | ".join(f"{figure:,}" for figure in (*resident, *faults, score.total_tokens))
        yield f"| {POLICIES[score.policy]} | {figures} | {score.total_tokens / (policies[0].total_tokens or 1):.1%} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-b", "--budget", type=positive, default=SETTINGS["view-budget"].default, metavar="TOKENS")
    options, gate = parser.parse_args(), Chain(())
    sessions = [turns for path in transcripts(options.folder) if (turns := turns_of(path, gate, options.budget))]
    if not sessions:
        sys.exit(f"{options.folder} holds no session with a tool call; name a folder of transcripts")
    turns = [turn for session in sessions for turn in session]
    policies = scores(turns)
    print(f"{len(sessions):,} sessions, {len(turns):,} turns, {policies[0].references:,} references.")
    print(f"The budget is {options.budget:,} tokens.", end=" ")
    print(f"The prompt alone exceeded it in {sum(turn.overflowed for turn in turns):,} turns.\n")
    print(*table(policies), sep="\n")


if __name__ == "__main__":
    main()
