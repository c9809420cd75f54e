"""Fit a ranker's weights: python -m tests.benchmarks.fit_ranker QUESTIONS FOLDER [bm25|semantic]

The files are those of `answers`. It needs the `semantic` extra, and prints the `WEIGHTS` under which the chunks that
hold each question's evidence are likeliest, among the chunks that the ranker is given.
"""

import json
import sys
from itertools import compress
from pathlib import Path
from unittest.mock import patch

import numpy

import cdbsh
from cdbsh.rankers import priors
from cdbsh.rankers.bm25 import Bm25, log_odds
from cdbsh.rankers.matching import match_strengths
from cdbsh.rankers.semantic import meaning
from tests.tools.scratch import scratch_home

SHRINKAGE = 0.6  # the penalty on a weight's square
STEPS, STEP_SIZE = 25, 0.4


def default_features(ranker, question, chunks):
    """Those that have a chance, and a row for each."""
    strengths, columns = match_strengths(question.terms, chunks), []
    for name in [None, *priors.WEIGHTS]:  # the odds are linear in the weights, so one at a time gives its feature
        with patch.dict(priors.WEIGHTS, {other: float(other == name) for other in priors.WEIGHTS}):
            columns.append(log_odds(question, chunks, strengths))
    odds = numpy.array(columns).T
    has_chance = numpy.isfinite(odds[:, 0])
    return list(compress(chunks, has_chance)), odds[has_chance, 1:] - odds[has_chance, :1]


def semantic_features(ranker, question, chunks):
    signs = ranker.signs(question, chunks)
    return chunks, numpy.array([signs[name] for name in meaning.WEIGHTS]).T


RANKERS = {
    "bm25": (Bm25, priors.WEIGHTS, default_features),
    "semantic": (meaning.Meaning, meaning.WEIGHTS, semantic_features),
}


def example(session, asked, scorer, features_of):
    """The chunks' features, and whether each holds any part of the evidence."""
    with patch.object(scorer, "score", autospec=True, side_effect=scorer.score) as score:
        session.ws(asked["question"])
    if not score.called:
        return None, numpy.zeros(0, bool)
    chunks, features = features_of(*score.call_args.args)
    bodies = {number: session.x(number).text.encode(errors="replace") for number in {one.page.number for one in chunks}}
    return features, numpy.array([holds(bodies[chunk.page.number], chunk, asked["evidence"]) for chunk in chunks])


def holds(body, chunk, evidence):
    texts = [text.encode() for text in evidence]
    return any(text in body[max(chunk.start - len(text) + 1, 0) : chunk.end + len(text) - 1] for text in texts)


def chances(odds):
    powers = numpy.exp(odds - odds.max())
    return powers / powers.sum()


def fitted(examples, start):
    """By Newton's method, in short steps."""
    weights = numpy.array(start, float)
    for _ in range(STEPS):
        slope, curvature = SHRINKAGE * weights, SHRINKAGE * numpy.eye(len(weights))
        for features, right in examples:
            odds = features @ weights
            expected = chances(odds) @ features
            slope += expected - chances(odds[right]) @ features[right]
            curvature += ((features - expected).T * chances(odds)) @ (features - expected)
        weights -= STEP_SIZE * numpy.linalg.solve(curvature, slope)
    return weights


def main(file, folder, ranker="bm25"):
    scorer, today, features_of = RANKERS[ranker]
    questions = [json.loads(line) for line in Path(file).read_bytes().splitlines()]
    with scratch_home():
        sessions = {
            name: cdbsh.attach(Path(folder, name), ranker=ranker) for name in {one["file"] for one in questions}
        }
        examples = [example(sessions[one["file"]], one, scorer, features_of) for one in questions]
    weights = fitted([(features, right) for features, right in examples if right.any()], list(today.values()))
    for name, weight in zip(today, weights, strict=True):
        print(f'"{name}": {weight:.1f},')


if __name__ == "__main__":
    main(*sys.argv[1:])
