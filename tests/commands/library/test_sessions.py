from tests.sessions import DEMO, Transcript


def test_a_long_branch_does_not_cut_off_the_findings(attach, cdbsh, save):
    branch = b"feature/" + b"a-very-long-name-" * 5
    path = save(DEMO.read_bytes().replace(b"fix-refund-fee", branch))
    cdbsh("sync", path.parent)
    particulars = attach(path).screen("sessions").splitlines()[1]
    assert "  4 findings  shop on feature/a-very" in particulars


def test_a_cost_with_no_input_on_record_is_shown_as_a_floor(attach, cdbsh, save):
    session = Transcript()
    session.reply("Done.", model="claude-sonnet-4-5", usage={"input_tokens": 0, "output_tokens": 100_000})
    path = save(session)
    cdbsh("sync", path.parent)
    debugger = attach(path)
    assert ">$1.50" in debugger.screen("sessions")
    assert "over $1.50: only the output was recorded" in debugger.screen("info")
    assert "no input was recorded for claude-sonnet-4-5" in debugger.screen("cost")
