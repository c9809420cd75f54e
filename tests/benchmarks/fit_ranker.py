"""Fit the default ranker's weights: python -m tests.benchmarks.fit_ranker QUESTIONS FOLDER

The files are those of `answers`. It needs numpy, and prints the `WEIGHTS` under which the chunks that hold each
question's evidence are likeliest, among the chunks that the ranker is given.
"""

import json
import sys
from pathlib import Path
from unittest.mock import patch

import numpy

import cdbsh
from cdbsh.rankers.bm25 import Bm25, log_odds
from cdbsh.rankers.matching import match_strengths
from cdbsh.rankers.priors import WEIGHTS
from tests.tools.scratch import scratch_home

SHRINKAGE = 0.6  # the penalty on a weight's square
STEPS, STEP_SIZE = 25, 0.4


def example(session, asked):
    """The features of each chunk that has a chance, and whether it holds any part of the evidence."""
    with patch.object(Bm25, "score", autospec=True, side_effect=Bm25.score) as score:
        session.ws(asked["question"])
    if not score.called:
        return numpy.zeros((0, len(WEIGHTS))), numpy.zeros(0, bool)
    _, question, chunks = score.call_args.args
    strengths, columns = match_strengths(question.terms, chunks), []
    for name in [None, *WEIGHTS]:  # the odds are linear in the weights, so one weight at a time gives its feature
        with patch.dict(WEIGHTS, {other: float(other == name) for other in WEIGHTS}):
            columns.append(log_odds(question, chunks, strengths))
    odds = numpy.array(columns).T
    bodies = {number: session.x(number).text.encode(errors="replace") for number in {one.page.number for one in chunks}}
    right = numpy.array([holds(bodies[chunk.page.number], chunk, asked["evidence"]) for chunk in chunks])
    has_chance = numpy.isfinite(odds[:, 0])
    return odds[has_chance, 1:] - odds[has_chance, :1], right[has_chance]


def holds(body, chunk, evidence):
    texts = [text.encode() for text in evidence]
    return any(text in body[max(chunk.start - len(text) + 1, 0) : chunk.end + len(text) - 1] for text in texts)


def chances(odds):
    powers = numpy.exp(odds - odds.max())
    return powers / powers.sum()


def fitted(examples):
    """By Newton's method, in short steps."""
    weights = numpy.zeros(len(WEIGHTS))
    for _ in range(STEPS):
        slope, curvature = SHRINKAGE * weights, SHRINKAGE * numpy.eye(len(weights))
        for features, right in examples:
            odds = features @ weights
            expected = chances(odds) @ features
            slope += expected - chances(odds[right]) @ features[right]
            curvature += ((features - expected).T * chances(odds)) @ (features - expected)
        weights -= STEP_SIZE * numpy.linalg.solve(curvature, slope)
    return weights


def main(file, folder):
    questions = [json.loads(line) for line in Path(file).read_bytes().splitlines()]
    with scratch_home():
        sessions = {name: cdbsh.attach(Path(folder, name)) for name in {one["file"] for one in questions}}
        examples = [example(sessions[one["file"]], one) for one in questions]
    weights = fitted([(features, right) for features, right in examples if right.any()])
    for name, weight in zip(WEIGHTS, weights, strict=True):
        print(f'"{name}": {weight:.1f},')


if __name__ == "__main__":
    main(*sys.argv[1:])
