import pytest

from cdbsh.analysis.retrieval.synonyms import synonyms
from tests.sessions import Transcript


def first(debugger, question):
    return debugger.ask(f"ws {question}")["slices"][0]["text"]


def test_a_synonym_is_found_and_marked_but_the_word_itself_comes_first(attach):
    session = Transcript("Go.")
    session.run("one", "removed the directory build")
    debugger = attach(session)
    assert first(debugger, "which folder was deleted?") == "removed the directory build"
    assert {"director", "remov"} < set(debugger.ask("ws which folder was deleted?")["terms"])
    session.run("two", "deleted the folder cache")
    session.run("three", "made a link")
    assert first(attach(session), "which folder was deleted?") == "deleted the folder cache"


def test_a_short_synonym_stands_for_no_longer_word():
    assert "folder" in synonyms("dir") and "folder" in synonyms("directories")
    assert synonyms("dirge") == []


@pytest.mark.parametrize(("moment", "count"), [("first", 11), ("last", 2)])
def test_a_moment_chooses_between_like_results(attach, moment, count):
    session = Transcript("Go.")
    for found in (11, 7, 2):
        session.run("make", f"linted: {found} problems")
        for number in range(3):
            session.run("touch", f"step{found}x{number}")
    assert first(attach(session), f"how many problems were linted {moment}?") == f"linted: {count} problems"


def test_a_bare_error_answers_a_question_about_its_command(attach):
    session = Transcript("Go.")
    session.run("npm publish", "E403 two-factor needed", error=True)
    session.read("/srv/app/notes.md", "To release, run npm publish.\n")
    assert first(attach(session), "why did npm publish fail?") == "E403 two-factor needed"


def test_a_value_comes_before_talk_of_it(attach):
    session = Transcript("Go.")
    session.run("cat a", "POOL_SIZE = 12")
    session.reply("It is the pool size that we should look at next.")
    assert first(attach(session), "POOL_SIZE value") == "POOL_SIZE = 12"


def test_a_sentence_reaches_a_remark_that_shares_no_word_with_it(attach):
    remark = "That is because the glyphs were drawn in the wrong order, so I have turned them around. " * 3
    session = Transcript("Go.")
    session.run("render", "corner symbols: 4")
    session.reply(remark)
    debugger = attach(session)
    assert "glyphs" in debugger.screen("ws why were the corner symbols upside down?")
    assert "glyphs" not in debugger.screen("ws corner symbols")
