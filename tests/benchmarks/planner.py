"""Compare the context policies on the main thread of every transcript in a folder, as a Markdown table.

    python -m tests.benchmarks.planner FOLDER [-b TOKENS]

`help plan` defines the figures.
"""

import argparse
import sys
from pathlib import Path

from cdbsh.analysis.context.planner.replay import replay
from cdbsh.analysis.context.planner.scores import POLICIES, scores
from cdbsh.commands.context.plan import DEFAULT_BUDGET
from cdbsh.framework.params import positive
from tests.benchmarks.common import images, print_table

HEADINGS = ("Policy", "Mean resident", "Peak resident", "Names missed", "Lines missed", "Tokens", "Cost")


def rows(policies):
    everything = policies[0]
    for score in policies:
        counts = score.mean_resident_tokens, score.peak_resident_tokens, score.misses, score.missed_lines
        shares = score.total_tokens / everything.total_tokens, score.weighted_tokens / everything.weighted_tokens
        yield POLICIES[score.policy], *(f"{count:,}" for count in counts), *(f"{share:.0%}" for share in shares)


def report(sessions, budget):
    turns = [turn for session in sessions for turn in session]
    policies = scores(turns)
    print(f"{len(sessions):,} sessions, {len(turns):,} turns,", end=" ")
    print(f"{policies[0].references:,} names and {policies[0].copied_lines:,} lines taken from earlier pages.")
    print(f"The budget is {budget:,} tokens. The planner made {sum(turn.cut for turn in turns):,} cuts,", end=" ")
    print(f"and exceeded it in {sum(turn.overflowed for turn in turns):,} turns.\n")
    print_table(HEADINGS, rows(policies))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-b", "--budget", type=positive, default=DEFAULT_BUDGET, metavar="TOKENS")
    options = parser.parse_args()
    replayed = (list(replay(image, options.budget)) for image in images(options.folder))
    sessions = [turns for turns in replayed if turns]
    if not sessions:
        sys.exit(f"{options.folder} holds no session with a tool call; name a folder of transcripts")
    report(sessions, options.budget)


if __name__ == "__main__":
    main()
