from cdbsh.analysis.findings.highlights import highlights
from cdbsh.image.format.swap import Swap
from tests.sessions import Transcript


def test_they_are_named_without_paging_anything_in(attach, monkeypatch):
    session = Transcript()
    session.write("/srv/app/a.py", "pass\n")
    session.compact("We tried to build.")
    image = attach(session).image
    monkeypatch.setattr(Swap, "get", None)
    assert highlights(image) == [("1 file changed", "files"), ("1 compaction", "lost")]


def test_a_quiet_session_has_none(attach):
    assert highlights(attach(Transcript()).image) == []
