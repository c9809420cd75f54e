"""Needs the `semantic` extra: `tox -e semantic`."""

import sys

import pytest

from cdbsh.core.errors import PluginError
from tests.sessions import Transcript

pytest.importorskip("safetensors")


@pytest.fixture
def session():
    session = Transcript("Carry on.")
    for text in ("The login form rejects it.", "Charts are in dark mode.", "The car is in the garage.", "1234 ---"):
        session.reply(text)
    return session


def first(debugger, line):
    return [part["text"] for part in debugger.ask(line)["slices"][:1]]


def test_a_paraphrase_is_answered(attach, session):
    debugger = attach(session)
    assert first(debugger, "ws where is the automobile?") == []
    debugger.ask("set ranker semantic")
    assert first(debugger, "ws where is the automobile?") == ["The car is in the garage."]
    assert first(debugger, "ws which graphs are black?") == ["Charts are in dark mode."]


def test_a_question_with_no_word_of_meaning_is_answered_by_its_terms(attach, session):
    debugger = attach(session)
    debugger.ask("set ranker semantic")
    assert first(debugger, "ws 1234") == ["1234 ---"]
    assert first(debugger, "ws -k prompt ???") == ["Carry on."]


def test_search_reads_the_talk_of_the_sessions_that_a_word_leads_to(attach, cdbsh, save, session):
    cdbsh("sync", save(session).parent)
    debugger = attach(session)
    assert "The car" not in debugger.screen("search automobile vehicle charts")
    debugger.ask("set ranker semantic")
    assert "The car" in debugger.screen("search automobile vehicle charts")


def test_a_missing_model_is_a_clear_error(attach, session, monkeypatch):
    monkeypatch.setitem(sys.modules, "wordllama", None)
    debugger = attach(session)
    with pytest.raises(PluginError, match="is an extra"):
        debugger.ask("set ranker semantic")
        debugger.ask("ws anything")
