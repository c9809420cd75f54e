from tests.sessions import DEMO, Transcript


def test_a_veto_that_is_the_goal_is_quoted_once_with_its_call(attach):
    text = attach(DEMO).screen("handoff")
    assert text.count("I told you to leave the importer alone.") == text.count("#45 was turned down") == 1


def test_a_request_that_is_only_context_is_not_passed_off_as_the_goal(attach):
    session = Transcript("Mend the warning about duplicate keys, which shows in the console on every page.")
    session.reply("Mended.")
    session.prompt("commit")
    screen = attach(session).screen("handoff")
    assert "#0, an earlier request, which may be done:" in screen
    assert "#2:\n" in screen
