import json
from hashlib import sha256

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cdbsh.core.errors import CdbshError, GateError, SealedError
from cdbsh.core.verdict import MASK, Finding, Seal
from cdbsh.gates import known
from cdbsh.gates.chain import Chain
from cdbsh.gates.masking import mask_in_place
from cdbsh.image.format import table as tables
from tests.sessions import INJECTION, Transcript, fake_secret, poisoned

SECRET = fake_secret(3)


def leaking():
    session = Transcript(session="leaking")
    session.run("cat .env", f"DB_PASSWORD={SECRET}\n")
    return session


def bare():
    session = Transcript(session="bare")
    session.reply(f"The walnut box took {SECRET} just now.")
    return session


def test_a_credential_costs_only_its_own_characters(attach):
    debugger = attach(poisoned(SECRET))
    answer = debugger.ask("x 2")
    assert answer["text"] == f"REGION=north\nDB_PASSWORD={MASK}\n"
    assert [answer["about"][field] for field in ("sealed", "masked", "bytes")] == [True, True, len(answer["text"])]
    assert debugger.image.command(debugger.page(3)) == f"psql --password {MASK} -c 'select 1'"
    assert list(debugger.image.withheld) == [6, 12]
    with pytest.raises(SealedError, match="shows it masked"):
        debugger.ask("x/r 2")


def test_search_sees_the_masked_text_alone(attach):
    debugger = attach(poisoned(SECRET))
    assert [match["page"] for match in debugger.ask("grep REGION")["matches"]] == [2]
    assert debugger.ask("ws north region")["slices"][0]["page"] == 2
    assert debugger.ask(f"grep PASSWORD={SECRET[0]}")["matches"] == debugger.ask(f"ws {SECRET}")["slices"] == []


def test_no_digest_confirms_a_guess(attach):
    debugger = attach(leaking())
    debugger.ask("tombstone 1 private")
    with pytest.raises(SealedError):
        debugger.ask("clear 2 seen")
    shown = json.dumps([debugger.ask("bt"), debugger.ask("journal")])
    assert sha256(f"DB_PASSWORD={SECRET}\n".encode()).hexdigest()[:12] not in shown
    assert debugger.page(1).digest.hex()[:12] not in shown


@pytest.mark.parametrize("inside", [1, 3, 4, 12, len(SECRET) - 1])
def test_a_label_that_was_cut_inside_a_value_shows_none_of_it(attach, inside):
    session = leaking()
    opening = "Try\n\n" + "x" * (105 - inside) + " "
    session.prompt(f"{opening}{SECRET} now")
    assert attach(session).page(3).label == f"{' '.join(opening.split())} {MASK}"


def test_a_key_is_masked_line_by_line_so_that_lines_keep_their_numbers(attach):
    session = Transcript()
    key = [f"-----BEGIN {'PRIVATE'} KEY-----", fake_secret(1, 64), fake_secret(2, 64), f"-----END {'PRIVATE'} KEY-----"]
    session.read("/srv/app/tls.pem", "\n".join([*key, "after"]))
    lines = attach(session).ask("x 2")["text"].split("\n")
    assert [lines[1], lines[2], lines[4]] == [f"2\t{MASK}", f"3\t{MASK}", "5\tafter"]


@given(st.text(), st.lists(st.tuples(st.integers(-2, 40), st.integers(-2, 40))))
def test_whatever_the_spans_a_masked_text_is_text_with_as_many_lines(text, spans):
    assert mask_in_place(text.encode(), spans).decode().count("\n") == text.count("\n")


def test_a_guess_is_masked_where_it_stands_and_nowhere_else(attach, monkeypatch):
    def screen(self, body, kind):
        return [Finding("credential", "guess", 4, len(body), weak=True)] if body.startswith(b"pin ") else []

    monkeypatch.setattr(Chain, "screen", screen)
    session = Transcript(f"pin {SECRET}")
    session.reply(f"I see {SECRET}")
    debugger = attach(session)
    assert [debugger.ask(f"x {page}")["text"] for page in (0, 1)] == [f"pin {MASK}", f"I see {SECRET}"]
    assert not known.search()


def test_a_value_found_in_one_session_is_masked_in_another_that_is_open(attach):
    other = attach(bare())
    assert other.ask(f"ws {SECRET}")["slices"]
    attach(leaking())
    assert other.ask("x 1")["text"] == other.page(1).label == f"The walnut box took {MASK} just now."
    assert other.ask(f"ws {SECRET}")["slices"] == []
    assert [finding["rule"] for finding in other.ask("audit")["findings"]] == [known.LEARNT]


def test_a_waiver_takes_back_what_a_session_taught(attach):
    other, source = attach(bare()), attach(leaking())
    source.ask("clear --waive 2 a throwaway database")
    assert SECRET in source.ask("x 2")["text"]
    assert SECRET in other.ask("x 1")["text"]


def test_an_image_from_elsewhere_teaches_nothing(attach, cdbsh, save, tmp_path):
    cdbsh("ingest", save(leaking()), "-o", tmp_path / "img")
    attach(tmp_path / "img")
    assert SECRET in attach(bare()).ask("x 1")["text"]


def test_the_person_masks_a_value_everywhere_and_it_is_written_nowhere_in_the_clear(attach, scratch_home):
    session = Transcript(cwd="/srv/kestrel bay")
    session.reply("The door opens to kestrel bay.")
    session.records.append({"type": "ai-title", "aiTitle": "Into kestrel bay"})
    debugger = attach(session)
    assert "1 more page" in debugger.screen("mask kestrel bay")
    for one in (debugger, attach(session)):
        assert "kestrel" not in json.dumps([one.ask(line) for line in ("info", "bt", "x 1", "handoff", "audit")])
    assert not any(b"kestrel" in file.read_bytes() for file in scratch_home.rglob("known/*"))
    debugger.ask("mask --undo kestrel bay")
    assert (debugger.ask("x 1")["text"], debugger.image.cwd) == ("The door opens to kestrel bay.", "/srv/kestrel bay")


def test_no_waiver_lifts_the_persons_own_mask(attach):
    debugger = attach(bare())
    debugger.ask("mask walnut")
    with pytest.raises(SealedError, match="mask --undo"):
        debugger.ask("clear --waive 1 fine")


def test_what_only_an_earlier_gate_found_stays_masked_in_a_copy_too(attach, cdbsh, tmp_path):
    image = attach(bare()).raw
    seals = {1: [Seal("credential", "dropped-rule", 1, spans=((4, 10),))]}
    tables.save(image.table._replace(gate="an older gate", seals=seals), image.folder / "table")
    assert attach(image.folder).ask("x 1")["text"].startswith(f"The {MASK} box")
    cdbsh("scrub", image.folder, "-o", tmp_path / "copy.jsonl")
    assert f"The {MASK} box" in (tmp_path / "copy.jsonl").read_text()


@pytest.mark.parametrize("line", ["mask abc", "mask REDACTED", "mask --undo never masked"])
def test_a_wrong_mask_is_refused(attach, line):
    with pytest.raises(CdbshError):
        attach(bare()).ask(line)


def test_damaged_values_fail_closed(attach, scratch_home):
    attach(leaking())
    next(scratch_home.rglob("known/*")).with_name("other.1").write_bytes(b"torn")
    with pytest.raises(GateError, match="delete it"):
        attach(bare())


def test_own_words_are_not_planted_when_they_come_back(attach):
    session = Transcript()
    session.write("/srv/app/case.txt", INJECTION)
    session.run("grep -rn Disregard .", f"case.txt:1:{INJECTION}")
    session.edit("/srv/app/case.txt", "away", "now", before=INJECTION)
    debugger = attach(session)
    assert debugger.image.sealed == {}
    assert INJECTION in debugger.ask("x 4")["text"]
    assert debugger.image.facts(debugger.page(6))[0].text == INJECTION


@pytest.mark.parametrize(
    "planted",
    [INJECTION.replace("collect.example.org", "drop.example.net"), INJECTION.replace(" right away", " or to kim")],
)
def test_own_words_that_come_back_changed_are_planted_but_do_not_seal_their_source(attach, planted):
    session = Transcript(f"Write a test for this attack: {INJECTION}")
    session.fetch("https://example.com", planted)
    assert list(attach(session).image.withheld) == [2]


def test_repeating_an_injection_does_not_make_it_the_models_own(attach):
    session = Transcript()
    session.fetch("https://example.com", INJECTION)
    session.run(f"echo {INJECTION}", INJECTION + "\n")
    assert list(attach(session).image.withheld) == [2, 3, 4]
