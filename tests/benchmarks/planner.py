"""Compare the context policies on the main thread of every transcript in a folder, as a Markdown table.

    python -m tests.benchmarks.planner FOLDER [-b TOKENS]

`help plan` defines the figures.
"""

import argparse
import sys
from pathlib import Path

from cdbsh.analysis.context.planner.replay import POLICIES, replay, scores
from cdbsh.framework.params import positive
from cdbsh.framework.settings import SETTINGS
from tests.benchmarks.common import images, print_table

HEADINGS = ("Mean resident", "Peak resident", "Misses", "Faults served", "Faults refused", "Fault tokens", "Total")


def rows(policies):
    for score in policies:
        resident = score.mean_resident_tokens, score.peak_resident_tokens
        faults = score.misses, score.faults_served, score.faults_refused, score.fault_tokens
        figures = (f"{figure:,}" for figure in (*resident, *faults, score.total_tokens))
        yield POLICIES[score.policy], *figures, f"{score.total_tokens / (policies[0].total_tokens or 1):.1%}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-b", "--budget", type=positive, default=SETTINGS["view-budget"].default, metavar="TOKENS")
    options = parser.parse_args()
    sessions = [turns for image in images(options.folder) if (turns := list(replay(image, options.budget)))]
    if not sessions:
        sys.exit(f"{options.folder} holds no session with a tool call; name a folder of transcripts")
    turns = [turn for session in sessions for turn in session]
    policies = scores(turns)
    print(f"{len(sessions):,} sessions, {len(turns):,} turns, {policies[0].references:,} references.")
    print(f"The budget is {options.budget:,} tokens.", end=" ")
    print(f"The prompt alone exceeded it in {sum(turn.overflowed for turn in turns):,} turns.\n")
    print_table(["Policy", *HEADINGS, "Of keeping everything"], rows(policies))


if __name__ == "__main__":
    main()
