from cdbsh.core.verdict import MASK
from cdbsh.gates import known
from tests.sessions import Transcript

UNTOUCHED = "Nothing to see.\n" + "Reeds and more reeds. " * 20  # longer than its label, which is searched


def test_growth_searches_only_new_bodies_and_those_that_held_a_value(attach, save, monkeypatch):
    session = Transcript()
    session.reply(UNTOUCHED)
    session.reply("The door opens to kestrel bay.")
    path = save(session)
    attach(path).ask("mask kestrel bay")
    searched, findings = [], known.findings
    monkeypatch.setattr(known, "findings", lambda values, body: searched.append(body) or findings(values, body))
    session.reply("Back at kestrel bay.")
    path.write_bytes(session.bytes())
    debugger = attach(path)
    assert b"Back at kestrel bay." in searched
    assert UNTOUCHED.encode() not in searched
    assert [debugger.ask(f"x {page}")["text"] for page in (-2, -1)] == [
        f"The door opens to {MASK}.",
        f"Back at {MASK}.",
    ]
    debugger.ask("mask Nothing")
    assert debugger.ask("x -3")["text"] == UNTOUCHED.replace("Nothing", MASK)
