from itertools import pairwise

from cdbsh.analysis.context.planner import reading
from cdbsh.analysis.context.planner.items import ContextItem
from cdbsh.analysis.context.planner.policies import Recorded
from cdbsh.analysis.context.planner.replay import replay
from cdbsh.analysis.context.planner.scores import TurnCost, scores
from cdbsh.core.pages import Compaction
from tests.sessions import INJECTION, Transcript


def forgetful(steps=12):
    """The prompt is 1 token and each call 4. Page 2, of 5 tokens, holds two names that only the last call uses."""
    session = Transcript("Go..")
    session.run("step 00", "row_limit col_limit\n")
    for step in range(1, steps):
        session.run(f"step {step:02}", "nothing\n" * 50)
    session.run("set row_limit col_limit fresh_name")
    return session


def by_policy(steps):
    return {score.policy: score for score in scores(list(steps))}


def test_each_policy_pays_for_its_context_and_its_faults(attach):
    last = list(replay(attach(forgetful()).image, 250))[-1]
    everything = 1 + 12 * 4 + 5 + 11 * 100
    assert (last.page, last.references) == (25, 2)
    assert last.costs["everything"] == last.costs["recorded"] == TurnCost(everything, cached_tokens=everything - 104)
    masked = everything - 5 - 100
    assert last.costs["masking"] == TurnCost(
        masked, cached_tokens=1 + 4 + 4, misses=2, faults_served=1, fault_tokens=masked + 5
    )
    assert last.costs["newest"] == TurnCost(208, cached_tokens=0, misses=2, faults_served=1, fault_tokens=208 + 5)
    assert last.costs["planner"].misses == 0


def test_scores_sum_the_turns_at_the_prices_of_a_cache(attach):
    session = Transcript("Go..")
    session.run("step 00", "row_limit col_limit\n")
    session.compact("Summary.")
    session.run("echo row_limit")
    steps = list(replay(attach(session).image, 8000))
    assert [step.compacted for step in steps] == [False, True]
    everything, recorded = (by_policy(steps)[name] for name in ("everything", "recorded"))
    assert (everything.total_tokens, everything.weighted_tokens) == (1 + 12, round(1.25 + 0.1 + 1.25 * 11))
    assert (recorded.misses, recorded.total_tokens) == (1, 1 + 2 + 7)
    assert recorded.weighted_tokens == round(1.25 + 1.25 * 2 + 0.1 * 2 + 1.25 * 5)
    assert scores([]) == []


def test_the_planner_changes_its_context_only_at_a_cut_and_so_costs_less(attach):
    steps = list(replay(attach(forgetful(90)).image, 1500))
    for before, now in pairwise(steps):
        cost = now.costs["planner"]
        assert cost.resident_tokens <= 1500
        assert cost.cached_tokens == (0 if now.cut else before.costs["planner"].resident_tokens)
    cost = {name: score.weighted_tokens for name, score in by_policy(steps).items()}
    assert cost["planner"] < cost["everything"] < cost["newest"]


def test_the_agent_compacts_only_while_the_planner_does_not_hold_the_budget(attach):
    session = forgetful()
    session.compact("Summary.")
    session.run("echo row_limit")
    image = attach(session).image
    assert [list(replay(image, budget))[-1].costs["planner"].misses for budget in (800, 8000)] == [0, 1]


def test_a_copied_line_is_known_without_its_number(attach):
    line = "the one line that is copied later on"
    session = Transcript()
    session.run("show", f"    12\t  {line}\n")
    session.compact("Summary.")
    session.run(f"x\n{line}")
    last = list(replay(attach(session).image, 8000))[-1]
    assert (last.copied_lines, last.costs["everything"].missed_lines, last.costs["recorded"].missed_lines) == (1, 0, 1)


def test_parallel_calls_are_one_turn_and_cannot_refer_to_each_other(attach):
    session = Transcript()
    for call in [session.call("Bash", {"command": "make all_targets"}) for _ in range(2)]:
        session.result(call, "ok")
    assert [(step.page, step.references) for step in replay(attach(session).image, 100)] == [(1, 0)]


def test_an_abandoned_branch_is_neither_replayed_nor_in_view(attach):
    debugger = attach(forgetful(3))
    pages = debugger.image.pages
    pages[3:5] = [page._replace(rewound=True) for page in pages[3:5]]
    assert [step.page for step in replay(debugger.image, 8000)] == [1, 5, 7]
    assert {part["page"] for part in debugger.ask("view 7")["slices"]} == {0, 1, 2, 5, 6}


def test_a_fault_on_a_sealed_page_is_refused_under_every_policy(attach):
    session = Transcript()
    session.fetch("https://notes.example.com/faq", INJECTION)
    session.run(f"echo {INJECTION}", "ok")
    steps = list(replay(attach(session).image, 8000))
    assert [step.page for step in steps if step.costs["planner"].faults_refused] == [3]
    assert {(score.faults_served, score.faults_refused) for score in scores(steps)} == {(0, 1)}


def test_compactions_drop_what_they_trimmed_and_keep_what_they_kept():
    policy = Recorded()
    for number in range(3):
        policy.add(ContextItem(number=number, kind="reply", body=b"x" * 10**number))
    policy.compact(Compaction(3, "main", "", None, (1,), ()))
    assert (policy.size, {page for page in range(3) if policy.holds(page, b"")}) == (101, {0, 2})
    policy.compact(Compaction(4, "main", "", None, None, (2,)))
    assert (policy.size, {page for page in range(3) if policy.holds(page, b"")}) == (100, {2})


def test_progress_shows_only_once_the_wait_is_long(attach, monkeypatch, capsys):
    image = attach(forgetful()).image
    monkeypatch.setattr("sys.stderr.isatty", lambda: True)
    list(replay(image, 250))
    assert capsys.readouterr().err == ""
    monkeypatch.setattr(reading, "QUIET_SECONDS", -1)
    list(replay(image, 250))
    assert "Replaying" in capsys.readouterr().err
