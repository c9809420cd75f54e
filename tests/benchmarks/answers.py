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
USUAL_BUDGET = 2000


def text_of(found):
    return "".join(part.text for part in found.slices)


def first_screen(found):
    return text_of(found).encode(errors="replace")[:1000].decode(errors="ignore")


def answers(text, question):
    return any(evidence in text for evidence in question["evidence"])


def share(hits):
    return f"{mean(hits):.0%}"


def row(questions, folder, ranker):
    sessions = {file: cdbsh.attach(folder / file, ranker=ranker) for file in {one["file"] for one in questions}}
    asked = {
        budget: [(sessions[one["file"]].ws(one["question"], budget=budget), one) for one in questions]
        for budget in BUDGETS
    }
    usual = asked[USUAL_BUDGET]
    styles = Counter(one.get("style", "all") for one in questions)
    answered = Counter(one.get("style", "all") for found, one in usual if answers(text_of(found), one))
    return [
        ranker,
        *(share(answers(text_of(found), one) for found, one in asked[budget]) for budget in BUDGETS),
        share(answers(first_screen(found), one) for found, one in usual),
        share(any(answers(part.text, one) for part in found.slices[:1]) for found, one in usual),
        ", ".join(f"{style} {answered[style]}/{count}" for style, count in styles.items()),
        f"{mean(len(found.slices) for found, _ in usual):.0f}",
        f"{mean(found.bytes_paged_in for found, _ in usual) / 1000:.1f} KB",
    ]


def main(file, folder, *rankers):
    questions = [json.loads(line) for line in Path(file).read_bytes().splitlines()]
    with scratch_home():
        rows = [row(questions, Path(folder), ranker) for ranker in rankers or ["bm25"]]
    at_the_usual = ["First 1,000 bytes", "First slice", "By style", "Slices", "Paged in"]
    print_table(["Ranker", *(f"{budget:,}" for budget in BUDGETS), *at_the_usual], rows)


if __name__ == "__main__":
    main(*sys.argv[1:])
