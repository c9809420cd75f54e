from cdbsh.analysis.findings.highlights import highlights
from cdbsh.image.format.swap import Swap
from tests.sessions import Transcript


def test_the_gravest_three_are_named_without_paging_anything_in(attach, monkeypatch):
    session = Transcript()
    session.write("/srv/app/a.py", "pass\n")
    for _ in range(3):
        session.run("make", "no rule", error=True)
    session.compact("We tried to build.")
    image = attach(session).image
    monkeypatch.setattr(Swap, "get", None)
    assert highlights(image) == [
        ("3 errors", "errors"),
        ("1 compaction", "lost"),
        ("one call got the same answer 3 times", "loops"),
    ]


def test_a_quiet_session_has_none(attach):
    assert highlights(attach(Transcript()).image) == []
