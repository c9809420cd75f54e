import pytest

from tests.agents.isolation import is_isolated
from tests.agents.model.server import MockModel

pytest.register_assert_rewrite("tests.agents.comparing")

# The tests in this folder start real agents, so only `python -m tests.agents` collects them.
collect_ignore_glob = [] if is_isolated() else ["test_*.py"]


@pytest.fixture
def model():
    with MockModel() as mock:
        yield mock
    assert not mock.faults


@pytest.fixture
def start(model, tmp_path):
    """Sets up an agent of a given class, with a home and a project of its own, against `model`."""
    return lambda agent_class: agent_class(tmp_path, model.url)
