import random
import string

import pytest

from cdbsh.gates.rules import RuleGate
from cdbsh.text.encoding import encode


@pytest.fixture
def gate():
    return RuleGate()


@pytest.fixture
def sealed(gate):
    """The text of each finding."""

    def spans(text, kind="result"):
        body = encode(text)
        return [body[finding.start : finding.end].decode() for finding in gate.screen(body, kind)]

    return spans


@pytest.fixture
def fake():
    """Random characters, the same on every run, from which to build credentials that are valid nowhere."""
    rng = random.Random(7)
    return lambda length, alphabet=string.ascii_letters + string.digits: "".join(rng.choices(alphabet, k=length))
