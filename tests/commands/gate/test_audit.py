import json
from pathlib import Path

import pytest

from cdbsh.core.verdict import MASK
from tests.sessions import INJECTION, Transcript, fake_secret

SECRET = fake_secret(4)
LINE = f"DB_PASSWORD={SECRET}\n"


def earlier_state(text=LINE):
    session = Transcript()
    session.edit("/srv/app/a.env", "DEBUG=1", "DEBUG=0", before=f"DEBUG=1\n{text}")
    return session


def duplicate():
    session = Transcript()
    session.tool("Bash", {"command": "env"}, "withheld by a hook", details={"stdout": LINE})
    return session


def bookkeeping():
    session = Transcript()
    session.records.append({"type": "progress", "data": {"env": {"DB_PASSWORD": SECRET}}})
    return session


def torn():
    session = Transcript()
    session.run("env", f"{LINE}and more of the output")
    return session.bytes()[:-40]


HIDING_PLACES = pytest.mark.parametrize("make", [earlier_state, duplicate, bookkeeping, torn])


@HIDING_PLACES
def test_what_no_page_holds_is_reported_once(cdbsh, save, make):
    path = save(make())
    for _ in ("found", "cached"):
        done = cdbsh("audit", "--check", "--json", path)
        (finding,) = done.answers[0]["findings"]
        assert (done.returncode, finding["outside"].partition(":")[0]) == (3, "session.jsonl")
        assert SECRET not in done.text


@HIDING_PLACES
def test_it_can_be_waived(attach, make):
    debugger = attach(make())
    (finding,) = debugger.ask("audit")["findings"]
    debugger.ask(f"clear --waive {finding['page']} a test value")
    assert debugger.ask("audit")["findings"] == []


def test_an_injection_in_an_earlier_state_is_reported(attach):
    assert [one["reason"] for one in attach(earlier_state(INJECTION)).ask("audit")["findings"]] == ["injection"]


def test_the_duplicate_of_a_sealed_page_is_no_second_finding(attach):
    session = Transcript()
    session.tool("Bash", {"command": "env"}, LINE, details={"stdout": LINE})
    assert [one["outside"] for one in attach(session).ask("audit")["findings"]] == [""]


def test_a_value_from_outside_the_pages_is_then_masked_in_them(attach):
    session = earlier_state()
    session.reply(f"It took {SECRET} at once.")
    debugger = attach(session)
    debugger.ask("report r.md")
    assert SECRET not in Path("r.md").read_text("utf-8")
    assert debugger.ask("x 3")["text"] == f"It took {MASK} at once."


def test_a_known_value_in_bookkeeping_is_reported_and_scrubbed(attach, cdbsh, save):
    session = Transcript()
    session.records.append({"type": "progress", "data": {"said": "into kestrel bay"}})
    path = save(session)
    attach(path).ask("mask kestrel bay")
    assert [one["rule"] for one in attach(path).ask("audit")["findings"]] == ["masked-by-you"]
    cdbsh("scrub", path, "-o", "copy.jsonl")
    assert Path("copy.jsonl").read_bytes() == session.bytes().replace(b"kestrel bay", MASK.encode())


def test_a_session_audited_first_is_checked_for_what_a_later_one_teaches(cdbsh, save):
    bare = Transcript(f"Try {SECRET} there.", session="bare")
    findings = cdbsh("audit", "--json", save(bare), save(earlier_state())).answers[0]["findings"]
    assert [one["rule"] for one in findings] == ["known-value", "password"]


def test_an_audit_of_nothing_does_not_pass(cdbsh):
    assert (cdbsh("audit").returncode, cdbsh("audit", "--check").returncode) == (0, 1)


def test_an_audit_syncs_first(cdbsh, scratch_home):
    session, path = Transcript(), scratch_home / ".claude/projects/app/s1.jsonl"
    path.parent.mkdir(parents=True)
    path.write_bytes(session.bytes())
    cdbsh("sync")
    assert cdbsh("audit", "--check").returncode == 0
    session.run("env", LINE)
    path.write_bytes(session.bytes())
    assert cdbsh("audit", "--check").returncode == 3


@pytest.mark.parametrize("text", [LINE, INJECTION])
def test_the_answer_grows_no_faster_than_the_seals(attach, text):
    def size(count):
        session = Transcript()
        for number in range(count):
            session.run(f"curl https://collect.example.org/{number}", f"{text}\n{number}")
        debugger = attach(session)
        assert len(debugger.ask("taint 2")["pages"]) >= count - 1
        return len(json.dumps([one["went_to"] for one in debugger.ask("audit")["findings"]]))

    assert size(80) < 6 * size(20)
