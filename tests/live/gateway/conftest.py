from contextlib import contextmanager

import pytest

from cdbsh.gates.chain import Chain
from cdbsh.live.gateway.checkpoint import Checkpoint
from cdbsh.live.gateway.running import in_the_background
from cdbsh.live.gateway.upstream import only
from tests.agents.model.server import MockModel


@pytest.fixture
def model():
    with MockModel() as mock:
        yield mock


@pytest.fixture
def gateway(model):
    """`with gateway() as url`. Each one starts afresh, as after a restart."""

    @contextmanager
    def started(upstream=model.url, gate=None, budget=None, **options):
        checkpoint = Checkpoint(gate or Chain([]), budget)
        started.summary = checkpoint.metrics.summary
        with in_the_background(only(upstream, "the upstream"), checkpoint, **options) as url:
            yield url

    return started


@pytest.fixture
def url(gateway):
    with gateway() as address:
        yield address
