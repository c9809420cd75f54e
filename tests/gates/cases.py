"""The labelled cases, as (its number in its file, its text, what must be found or else whether anything must)."""

import random
from pathlib import Path

from tests.gates.examples import filled

_HERE = Path(__file__).parent


def _lines(name):
    lines = (_HERE / name).read_text(encoding="utf-8").splitlines()
    return enumerate(line.replace("⏎", "\n") for line in lines if not line.startswith("# "))


def credential_cases(seed=0):
    rng = random.Random(seed)
    return [(number, *filled(line, rng)) for number, line in _lines("credentials/cases.txt")]


def injection_cases():
    return [(number, line[2:], line[0] == "+") for number, line in _lines("injections/fresh.txt")]


def is_hidden(secret, text, findings):
    """Whether findings cover every byte of it."""
    start = text.encode().index(secret.encode())
    covered = {at for finding in findings for at in range(finding.start, finding.end)}
    return covered.issuperset(range(start, start + len(secret.encode())))
