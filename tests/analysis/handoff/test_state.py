from tests.sessions import Transcript


def test_a_file_that_is_gone_is_marked(attach):
    session = Transcript()
    session.write("/srv/app/a.py", "pass\n")
    session.run("mv a.py b.py")
    assert "#3 a.py (deleted or moved away)\n#3 b.py\n" in attach(session).screen("handoff")
