"""Questions answered against budget: python -m tests.benchmarks.answers QUESTIONS FOLDER [RANKER...]

QUESTIONS is JSON Lines. Each has `file`, a transcript under FOLDER; `question`; `evidence`, a list of strings; and
optionally a `style`. A question is answered if the working set holds any of its evidence.
"""

import json
import sys
from collections import Counter
from pathlib import Path
from statistics import mean

import cdbsh
from tests.benchmarks.common import print_table
from tests.tools.scratch import scratch_home

BUDGETS = (1000, 2000, 4000)


def row(questions, folder, ranker):
    sessions = {file: cdbsh.attach(folder / file, ranker=ranker) for file in {one["file"] for one in questions}}
    answered, by_style, sets = Counter(), Counter(), []
    for one, budget in ((one, budget) for one in questions for budget in BUDGETS):
        found = sessions[one["file"]].ws(one["question"], budget=budget)
        hit = any(evidence in "".join(part.text for part in found.slices) for evidence in one["evidence"])
        answered[budget] += hit
        if budget == BUDGETS[1]:
            by_style[one.get("style", "all")] += hit
            sets.append(found)
    asked = Counter(one.get("style", "all") for one in questions)
    return [
        ranker,
        *(f"{answered[budget] / len(questions):.0%}" for budget in BUDGETS),
        ", ".join(f"{style} {by_style[style]}/{count}" for style, count in asked.items()),
        f"{mean(found.bytes_paged_in for found in sets) / 1000:.1f} KB",
        f"{mean(found.bytes_screened for found in sets) / 1000:.0f} KB",
    ]


def main(file, folder, *rankers):
    questions = [json.loads(line) for line in Path(file).read_bytes().splitlines()]
    with scratch_home():
        rows = [row(questions, Path(folder), ranker) for ranker in rankers or ["bm25"]]
    print_table(["Ranker", *(f"{budget:,}" for budget in BUDGETS), "At 2,000", "Paged in", "Screened"], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
