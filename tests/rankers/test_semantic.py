"""Needs the `semantic` extra, and its model: `tox -e semantic`."""

import pytest

from cdbsh.core.errors import PluginError
from tests.sessions import Transcript

pytest.importorskip("onnxruntime")


@pytest.fixture
def debugger(attach):
    session = Transcript("Carry on.")
    for text in (
        "The login form rejects every passphrase.",
        "Charts now render in dark mode.",
        "The car would not start.",
    ):
        session.reply(text)
    debugger = attach(session)
    debugger.ask("set ranker semantic")
    return debugger


def test_a_paraphrase_is_answered_and_the_vectors_are_cached(debugger, attach, monkeypatch):
    question = "ws which automobile failed?"
    assert debugger.ask(question)["slices"][0]["text"] == "The car would not start."
    again = attach(debugger.raw.folder)
    assert again.ask(question)["slices"] == []
    again.ask("set ranker semantic")
    monkeypatch.setattr("cdbsh.rankers.embedding.Embedder._run", None)
    assert again.ask(question)["slices"][0]["text"] == "The car would not start."


def test_a_folder_with_no_model_is_a_clear_error(debugger, monkeypatch, tmp_path):
    monkeypatch.setenv("CDBSH_MODEL", str(tmp_path))
    with pytest.raises(PluginError, match="cannot load the model"):
        debugger.ask("ws anything")
