import pytest

from tests.sessions import Transcript


def replying(name, cwd, days):
    """One reply that costs half a dollar on each of some days after 9 March 2026, a Monday."""
    session = Transcript(f"Work on {name}.", session=name, cwd=cwd)
    for day in days:
        session.now = session.now.replace(day=9 + day)
        usage = {"input_tokens": 100_000, "output_tokens": 0}
        session.reply(f"{name} {day}", id=f"msg_{day}", model="claude-opus-4-7", usage=usage)
    return session


@pytest.fixture(autouse=True)
def library(cdbsh, save):
    cdbsh("sync", save(replying("one", "/srv/shop", [0, 1, 7])), save(replying("two", "/srv/blog", [7, 8])))


@pytest.mark.parametrize(
    ("options", "groups"),
    [
        ([], [("2026-03-09", 0.5), ("2026-03-10", 0.5), ("2026-03-16", 0.5), ("2026-03-17", 0.5)]),
        (["--by", "week"], [("2026-03-09", 1), ("2026-03-16", 1)]),
        (["--by", "agent"], [("claude-code", 2)]),
        (["--by", "project", "--until", "2026-03-10"], [("/srv/shop", 1)]),
        (["--by", "model", "--since", "2026-03-10"], [("claude-opus-4-7", 1.5)]),
    ],
)
def test_the_library_is_summed_and_a_copied_reply_counts_once(cdbsh, options, groups):
    (cost,) = cdbsh("cost", "--json", *options).answers
    assert [(group["key"], group["usd"]) for group in cost["groups"]] == groups
    assert cost["usd"] == cost["models"][0]["usd"] == sum(usd for _, usd in groups)


def test_export_has_each_turns_model_and_tokens(cdbsh):
    rows = cdbsh("export", "--project", "blog").answers
    assert [(row["model"], row["input"]) for row in rows] == [(None, None), *[("claude-opus-4-7", 100_000)] * 2]


def test_sessions_have_their_cost_and_findings_and_can_be_sorted_by_them(cdbsh, save):
    red = Transcript("Fix the fees.", session="red", gitBranch="fees")
    red.run("pytest -q", "FAILED tests/test_fee.py::test_rounding - assert 2 == 3\n1 failed in 0.2s\n", error=True)
    cdbsh("sync", save(red))

    def listed(sort):
        return [
            (one["short_id"], one["usd"]) for one in cdbsh("sessions", "--json", "--sort", sort).answers[0]["sessions"]
        ]

    assert [name for name, _ in listed("date")] == ["two", "one", "red"]
    assert (listed("cost")[-1], sum(usd or 0 for _, usd in listed("cost"))) == (("red", None), 2)
    assert listed("findings")[0][0] == "red"
    assert "1 finding  app on fees" in cdbsh("sessions").text
