import shutil
import sys

import pytest

from tests.analysis.files.simulation.agents import ClaudeCode, Codex
from tests.analysis.files.simulation.claims import UNCONFIRMED, Trial, simulated


@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("git"), reason="needs git and the GNU tools")
@pytest.mark.parametrize("agent_type", [ClaudeCode, Codex])
@pytest.mark.parametrize("seed", [0, 1, 2, 2030, 2037])
def test_what_is_claimed_of_a_file_was_on_disk(attach, tmp_path, agent_type, seed):
    agent = simulated(agent_type, tmp_path / "project", seed)
    claims = list(Trial(agent, attach(agent.bytes())).claims())
    assert [claim for claim in claims if not claim.holds and claim.kind != UNCONFIRMED] == []
    assert any(claim.kind == "file, exact" for claim in claims)
