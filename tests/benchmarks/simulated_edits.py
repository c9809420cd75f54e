"""How often `file`, `blame` and `diff` are wrong about made-up sessions whose steps were really taken.

Usage: python -m tests.benchmarks.simulated_edits FIRST_SEED SESSIONS [--wrong]
"""

import argparse
from collections import Counter

from tests.analysis.files.simulation.agents import ClaudeCode, Codex
from tests.analysis.files.simulation.claims import Trial, simulated
from tests.conftest import Driver
from tests.tools.scratch import scratch_home


def claims_of(agent_type, seed):
    with scratch_home() as scratch:
        agent, transcript = simulated(agent_type, scratch / "project", seed), scratch / "session.jsonl"
        transcript.write_bytes(agent.bytes())
        debugger = Driver()
        debugger.attach(str(transcript))
        return list(Trial(agent, debugger).claims())


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("first_seed", type=int)
    parser.add_argument("sessions", type=int, help="of each agent")
    parser.add_argument("--wrong", action="store_true", help="name each wrong answer")
    options = parser.parse_args()
    for agent_type in (ClaudeCode, Codex):
        made, wrong = Counter(), Counter()
        for seed in range(options.first_seed, options.first_seed + options.sessions):
            for claim in claims_of(agent_type, seed):
                made[claim.kind] += 1
                wrong[claim.kind] += not claim.holds
                if options.wrong and not claim.holds:
                    print(f"{agent_type.__name__}, seed {seed}: {claim.kind}: {claim.question}")
        for kind in sorted(made):
            print(f"{agent_type.__name__}: {kind}: {wrong[kind]} wrong of {made[kind]}")


if __name__ == "__main__":
    main()
