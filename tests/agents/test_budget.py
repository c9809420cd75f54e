"""`cdbsh run --budget`, with the real agents."""

import json
import re
import shlex
from dataclasses import replace
from itertools import pairwise

import pytest

from tests.agents.drivers.agent import write
from tests.agents.drivers.claude import ClaudeCode
from tests.agents.model.script import Run, Say, Summary
from tests.agents.test_gateway import CDBSH, NAMES, run_behind_a_gateway

BUDGET = 27_000
FIRST, SECOND = "List the tables. Never touch the ledger.", "Go on, and keep the quince column."
FETCH = r"(cdbsh gate --fetch \w+)"
NEARLY_FULL = 95_000  # tokens, of a window of 100,000


def listing(table, rows=400, **usage):
    return Run(f"seq -f 'row %g of table {table}.' {rows}", thinking=f"Table {table} is next.", **usage)


def padded(step):
    """A call is never shortened, so a cut must leave out some that are this long."""
    return replace(step, command=f"{step.command} # {'so on ' * 2000}")


def run_within_the_budget(agent, prompt, *, resume=False):
    """Gives the number of cuts."""
    done = run_behind_a_gateway(agent, prompt, options=["--json", "--budget", str(BUDGET)], resume=resume)
    assert "All done" in done.stdout
    return json.loads(done.stderr.splitlines()[-1])["cuts"]


def blocks_of(request):
    """The history, block by block, without the cache marks that Claude Code moves at each turn."""
    found = []
    for message in request.body.get("messages") or request.body.get("input") or request.body["contents"]:
        content = message.get("content") or message.get("parts") or [message]
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            found.append({name: value for name, value in block.items() if name != "cache_control"})
    return found


def pairing_of(request):
    """Each call and result in order, with its id."""
    for block in blocks_of(request):
        kind = block.get("type", "")
        if kind == "tool_use" or kind.endswith("_call") or "functionCall" in block:
            yield "call", block.get("call_id") or block.get("functionCall", block)["id"]
        elif kind == "tool_result" or kind.endswith("_call_output") or "functionResponse" in block:
            yield "result", block.get("call_id") or block.get("tool_use_id") or block["functionResponse"]["id"]


def broken_prefixes(turns):
    histories = [blocks_of(turn.request) for turn in turns]
    return sum(after[: len(before)] != before for before, after in pairwise(histories))


def newest_result(turn):
    return list(turn.request.conversation.results.values())[-1]


@pytest.mark.parametrize("kind", NAMES)
def test_a_long_session_is_cut_rarely_and_loses_nothing(start, model, kind):
    agent = start(kind)
    write(agent.home / "bin/cdbsh", f'#!/bin/sh\nexec {shlex.join(CDBSH)} "$@"\n').chmod(0o700)
    write(agent.home / ".profile", 'PATH="$HOME/bin:$PATH"\n')  # Codex's login shell sets its own
    model.play(*(padded(listing(table)) for table in range(4)), *map(listing, range(4, 12)), Say("All done"))
    cuts = run_within_the_budget(agent, FIRST)
    assert 1 <= cuts <= len(model.turns) // 2 and broken_prefixes(model.turns) == cuts

    # A new gateway must answer the marks of the old one.
    shown, first_run = model.turns[-1].request.raw.decode(), len(model.turns)
    shortened = re.search(f"To get it all: {FETCH}", shown)[1]
    index = re.search(f"the way to get it back: {FETCH}", shown)[1]
    first_left_out = f"{index} | grep -m1 'its result' | grep -oE '{FETCH}' | sh"
    model.play(Run(shortened), Run(first_left_out), *map(listing, range(12, 16)), Say("All done"))
    cuts = run_within_the_budget(agent, SECOND, resume=True)
    assert cuts and broken_prefixes(model.turns[first_run:]) <= cuts
    for turn in model.turns[first_run + 1 : first_run + 3]:
        rows = re.findall(r"row \d+ of table \d+\.", newest_result(turn))
        assert len(set(rows)) == 400 and not all(row in shown for row in rows)

    for number, turn in enumerate(model.turns):
        pairing = list(pairing_of(turn.request))
        assert pairing == [(side, name) for _, name in pairing[::2] for side in ("call", "result")]
        assert turn.request.holds(FIRST) and turn.request.holds(SECOND) == (number >= first_run)
        assert len(turn.request.raw) <= BUDGET * 4
    assert all(model.saw(f"row 400 of table {table}.") for table in range(16))


def test_claude_skips_its_compaction_only_while_the_budget_is_held(start, model):
    agent = start(ClaudeCode)
    agent.execute(*CDBSH, "install", "claude")
    agent.settings |= json.loads((agent.home / agent.settings_file).read_text())
    agent.environment["CLAUDE_CODE_AUTO_COMPACT_WINDOW"] = "100000"
    held = [Run(f"echo {turn}", tokens=NEARLY_FULL) for turn in range(4)]
    no_more_cuts = Run('rm -r "$CDBSH_HOME/paged"; touch "$CDBSH_HOME/paged"', tokens=NEARLY_FULL)
    too_long = listing(20, rows=1300, tokens=NEARLY_FULL)
    uncut = [Run(f"echo uncut {turn}", tokens=NEARLY_FULL) for turn in range(3)]
    summary = Summary("<summary>In short</summary>")
    model.play(*map(listing, range(8)), *held, no_more_cuts, too_long, *uncut, summary, Say("All done"))
    run_within_the_budget(agent, FIRST)
    [asking] = [turn for turn in model.turns if turn.request.holds("a <summary> block")]
    assert asking.step == summary and not asking.request.holds("Additional Instructions")
    assert agent.transcript.read_text().count('"compact_boundary"') == 1
    assert model.turns[-1].request.holds("In short") and model.turns[-1].request.holds("cdbsh kept this")
