from unicodedata import normalize

import pytest

from tests.sessions import Transcript

WORDS = ["Zürich", "Crème", "CAFÉS", "piñata", "Nguyễn", "Йошкар", "ガイド", "한국어"]


@pytest.mark.parametrize("stored", ["NFC", "NFD"])
def test_a_word_is_found_however_it_is_stored_and_typed(attach, cdbsh, save, stored):
    session = Transcript("List the folders.")
    for word in WORDS:
        session.run("ls", f"notes {normalize(stored, word)} (draft)")
    cdbsh("sync", save(session).parent)
    debugger = attach(session)
    for word in WORDS:
        for typed in (normalize("NFC", word), normalize("NFD", word)):
            for command in ("ws", "search", "search -F", "search -F -i"):
                text = typed.lower() if command.endswith("-i") else typed
                found = debugger.ask(f"{command} {text}")["slices"]
                assert found[0]["text"] == f"notes {normalize(stored, word)} (draft)", command


def test_a_fixed_text_may_mix_both_forms_and_stays_literal(attach, cdbsh, save):
    path = f"/{normalize('NFC', 'café')}/{normalize('NFD', 'crème')} (1).txt"
    session = Transcript("List the folders.")
    session.run("ls", path)
    cdbsh("sync", save(session).parent)
    debugger = attach(session)
    assert debugger.ask("search -F café/crème (1).txt")["slices"][0]["text"] == path
    assert debugger.ask("search -F caf./crème")["slices"] == []
