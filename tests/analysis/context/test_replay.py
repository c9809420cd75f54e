from cdbsh.analysis.context.planner.policies import Recorded
from cdbsh.analysis.context.planner.replay import Score, TurnCost, replay, scores
from cdbsh.core.pages import Compaction
from tests.sessions import INJECTION, Transcript


def forgetful():
    """The prompt is 1 token and each call 4. Page 2, of 5 tokens, holds two names that only the last call uses."""
    session = Transcript("Go..")
    session.run("step 00", "row_limit col_limit\n")
    for step in range(1, 12):
        session.run(f"step {step:02}", "nothing\n" * 50)
    session.run("set row_limit col_limit fresh_name")
    return session


def test_each_policy_pays_for_its_context_and_its_faults(attach):
    last = list(replay(attach(forgetful()).image, 250))[-1]
    everything = 1 + 12 * 4 + 5 + 11 * 100
    assert (last.page, last.references) == (25, 2)
    assert last.costs["everything"] == last.costs["recorded"] == TurnCost(everything, 0, 0, 0, 0)
    masked = everything - 5 - 100
    assert last.costs["masking"] == TurnCost(masked, 2, 1, 0, masked + 5)
    newest = 2 * 100 + 11 * 4 + 5 + 1  # small pages fill what the third result cannot, but for the first call
    assert last.costs["newest"] == TurnCost(newest, 0, 0, 0, 0)
    assert last.costs["planner"].misses == 0


def test_the_newest_pages_miss_what_does_not_fit(attach):
    last = list(replay(attach(forgetful()).image, 208))[-1]
    assert last.costs["newest"] == TurnCost(208, 2, 1, 0, 208 + 5)
    assert last.costs["planner"].misses == 0


def test_scores_sum_the_turns(attach):
    session = Transcript("Go..")
    session.run("step 00", "row_limit col_limit\n")
    session.compact("Summary.")
    session.run("echo row_limit")
    steps = list(replay(attach(session).image, 8000))
    assert [step.compacted for step in steps] == [False, True]
    by_policy = {score.policy: score for score in scores(steps)}
    assert by_policy["everything"] == Score("everything", 6, 12, 1, 0, 0, 0, 0, 1 + 12)
    assert by_policy["recorded"] == Score("recorded", 2, 2, 1, 1, 1, 0, 2 + 5, 1 + 2 + 7)
    assert scores([]) == []


def test_parallel_calls_are_one_turn_and_cannot_refer_to_each_other(attach):
    session = Transcript()
    for call in [session.call("Bash", {"command": "make all_targets"}) for _ in range(2)]:
        session.result(call, "ok")
    assert [(step.page, step.references) for step in replay(attach(session).image, 100)] == [(1, 0)]


def test_the_planner_is_charged_for_exactly_its_view(attach):
    debugger = attach(forgetful())
    for step in replay(debugger.image, 180):
        assert step.costs["planner"].resident_tokens == debugger.ask(f"view -b 180 {step.page}")["tokens"]


def test_a_fault_on_a_sealed_page_is_refused_under_every_policy(attach):
    session = Transcript()
    session.fetch("https://notes.example.com/faq", INJECTION)
    session.run(f"echo {INJECTION}", "ok")
    steps = list(replay(attach(session).image, 8000))
    assert [step.page for step in steps if step.costs["planner"].faults_refused] == [3]
    assert {(score.faults_served, score.faults_refused) for score in scores(steps)} == {(0, 1)}


def test_compactions_drop_what_they_trimmed_and_keep_what_they_kept(attach):
    pages = attach(forgetful()).image.pages
    policy = Recorded([Compaction(3, "main", "", None, (1,), ()), Compaction(4, "main", "", None, None, (2,))])
    for page in pages[:3]:
        policy.add(page, 10**page.number, {b"shared", b"own%d" % page.number})
    assert not policy.compact_before(pages[2])
    assert policy.compact_before(pages[3])
    assert (policy.context().size, set(policy.context().names)) == (101, {b"shared", b"own0", b"own2"})
    assert policy.compact_before(pages[4])
    assert (policy.context().size, set(policy.context().names)) == (100, {b"shared", b"own2"})
