from tests.sessions import DEMO


def test_a_veto_that_is_the_goal_is_quoted_once_with_its_call(attach):
    text = attach(DEMO).screen("handoff")
    assert text.count("I told you to leave the importer alone.") == text.count("#45 was turned down") == 1
