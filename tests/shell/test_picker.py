from cdbsh.commands.library.sessions import SessionSummary
from cdbsh.library.listing import Listed
from cdbsh.shell.picker import matching


def test_loose_matches_are_offered_only_when_nothing_holds_the_words():
    titles = ["Fix the codex reader", "Consolidate the index", "Rename a module"]
    choices = [SessionSummary.of(Listed(id="", standing="", title=title)) for title in titles]
    assert [one.title for one in matching("codex", choices)] == titles[:1]
    assert [one.title for one in matching("cdx", choices)] == titles[:2]
