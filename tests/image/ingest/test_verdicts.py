from cdbsh.core.verdict import Finding
from cdbsh.gates.chain import Chain
from cdbsh.image.ingest.verdicts import Verdicts
from tests.sessions import fake_secret


class WalrusGate:
    version = "1"

    def screen(self, body, kind):
        return [Finding("credential", "walrus", 0, len(body))] if b"walrus" in body else []


def found_among_short_bodies(gate, body):
    verdicts = Verdicts(gate)
    for number in range(50):
        verdicts.show(b"%d" % number, "result", body if number == 20 else b"line %d" % number)
    return list(verdicts.found())


def test_a_short_body_with_a_finding_is_not_cleared_with_its_neighbours():
    assert found_among_short_bodies(Chain(), f"password={fake_secret()}".encode()) == [(b"20", "result")]


def test_a_gate_that_cannot_clear_many_is_shown_each_body(monkeypatch):
    chain = Chain()
    monkeypatch.setitem(chain._gates, "walrus", WalrusGate())
    for gate in (WalrusGate(), chain):
        assert found_among_short_bodies(gate, b"a walrus") == [(b"20", "result")]
