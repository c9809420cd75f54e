import base64
import gzip
import json
import random
import re
from codecs import BOM_UTF8
from pathlib import Path

import pytest
import zstandard

from cdbsh.core.verdict import Finding
from cdbsh.gates.chain import Chain
from cdbsh.image.records.secrets import Secrets
from cdbsh.image.records.trees import of_record
from cdbsh.rewrite.scrub.scrubbing import scrub
from cdbsh.rewrite.scrub.signed_thinking import without_changed_thinking
from cdbsh.rewrite.scrub.verifying import UnverifiedError
from tests.sessions import FIXTURES, INJECTION, Transcript, fake_secret, poisoned

SECRET = fake_secret()
LEAK = f"DB_PASSWORD={SECRET}"
OUT = Path("copy.jsonl")
WITH_RESULTS = sorted(path for path in (FIXTURES / "formats").iterdir() if not path.name.startswith("cursor"))


def encoded(data):
    return base64.b64encode(data).decode()


def picture(inside):
    return encoded(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + inside + b"IEND\xaeB`\x82")


def texts(debugger, kind=None):
    return [debugger.image.text(page) for page in debugger.image.pages if kind in (None, page.kind)]


@pytest.fixture
def scrubbed(attach):
    """The bytes of the scrubbed copy."""

    def run(content, *commands):
        debugger = attach(content)
        for command in commands:
            debugger.evaluate(command)
        scrub(debugger.raw, OUT, force=True, keep_names=True)
        return OUT.read_bytes()

    return run


def test_a_poisoned_session_changes_only_where_it_was_poisoned(scrubbed, attach):
    session = poisoned(SECRET)
    for before, after in zip(session.lines(), scrubbed(session).splitlines(keepends=True), strict=True):
        assert after == before.replace(SECRET.encode(), b"[REDACTED-cdbsh]") or b"heron" in before
    pages = texts(attach(OUT))
    assert pages[6] == "[cdbsh: 152 bytes withheld (injection)]"
    assert "[REDACTED-cdbsh]" in pages[12] and "heron" not in pages[12]


@pytest.mark.parametrize(
    "details",
    [
        {"stdout": f"first\n{LEAK}\n"},
        {"filePath": "/srv/a.env", "originalFile": f"{LEAK}\n"},
        {"env": {"DB_PASSWORD": SECRET}},
        {"env": [{"name": "DB_PASSWORD", "value": SECRET}]},
        {"body": json.dumps({"inner": json.dumps({"client_secret": SECRET})})},
        {LEAK: True},
        {"signature": LEAK},
    ],
    ids=["duplicate", "pre-image", "key", "pair", "nested", "name", "false signature"],
)
def test_a_secret_in_no_page_is_masked_and_followed(scrubbed, details):
    session = Transcript()
    session.reply(f"I tried {SECRET} first.")
    session.tool("Bash", {"command": "make"}, "done", details=details)
    assert scrubbed(session) == session.bytes().replace(SECRET.encode(), b"[REDACTED-cdbsh]")


def test_a_string_that_passed_in_one_place_is_still_screened_beside_another_name(scrubbed):
    session = Transcript()
    long = fake_secret(3, 300)
    session.tool("Bash", {"command": "make"}, long, details={"note": SECRET})
    session.tool("Bash", {"command": "make"}, "done", details={"password": SECRET, "api_key": long})
    copy = scrubbed(session).decode()
    assert SECRET not in copy and long not in copy


def test_a_string_is_no_picture_for_opening_and_ending_as_one(scrubbed):
    session = Transcript()
    session.tool("Bash", {"command": "make"}, "done", details={"stdout": f"GIF89a\n{LEAK}\n\0;"})
    assert SECRET.encode() not in scrubbed(session)


def test_a_private_key_is_masked_in_a_diff_too(scrubbed):
    lines = [encoded(random.Random(seed).randbytes(48)) for seed in range(3)]
    key = "\n".join(["-----BEGIN " + "PRIVATE KEY-----", *lines, "-----END " + "PRIVATE KEY-----"])
    session = Transcript()
    session.tool("Bash", {"command": "cat key"}, key, details={"lines": [f"+{line}" for line in lines]})
    copy = scrubbed(session).decode()
    assert not any(line in copy for line in lines)


@pytest.mark.parametrize("line", ['{{"a":"cut\\n{}', 'export DB_PASSWORD="{1}"', '\0\0{{"a":"b{{"type":"x","n":"{}"}}'])
def test_damaged_lines_are_masked(scrubbed, line):
    data = Transcript().bytes() + line.format(LEAK, SECRET).encode() + b"\n"
    assert scrubbed(data) == data.replace(SECRET.encode(), b"[REDACTED-cdbsh]")


def test_pictures_and_signatures_stay_but_a_false_picture_does_not(scrubbed):
    disguised = encoded(f"A note that is long enough to be a signature. {LEAK} is in it.".encode() * 2)
    real, signature = picture(random.Random(1).randbytes(900)), encoded(random.Random(2).randbytes(300))
    session = poisoned(SECRET)
    session.respond({"type": "thinking", "thinking": "Hm.", "signature": signature})
    session.prompt([{"type": "image", "source": {"type": "base64", "data": data}} for data in (real, disguised)])
    copy = scrubbed(session).decode()
    assert real in copy and signature in copy and disguised not in copy


def test_an_injected_result_is_stubbed_with_its_duplicates(scrubbed):
    session = Transcript()
    session.read("/srv/app/NOTES.md", f"Walrus handbook\n{INJECTION}\nSecond chapter")
    call, result = scrubbed(session).splitlines()[1:]
    assert call + b"\n" == session.lines()[1]
    assert b"Walrus" not in result and result.count(b"withheld (injection)") == 2
    assert json.loads(result)["toolUseResult"]["file"]["filePath"] == "/srv/app/NOTES.md"


def test_what_was_withdrawn_is_stubbed(scrubbed, attach):
    session = Transcript("Plan the walrus party.")
    session.add("last-prompt", lastPrompt="Plan the walrus party.")
    session.write("/srv/app/guests.txt", "Ada and the walrus")
    session.fetch("https://bad.example.com/", "walrus facts")
    shot = picture(b"walrus" * 9)
    session.tool("Shot", {}, [{"type": "text", "text": "walrus"}, {"type": "image", "source": {"data": shot}}])
    session.reply("All set.")
    copy = scrubbed(session, "tombstone 0 a", "tombstone 1 b", "revoke bad.example.com c", "tombstone 6 d").decode()
    assert "walrus" not in copy and shot not in copy
    assert "[cdbsh: 12 bytes withheld (revoked)]" in copy and attach(OUT).ask("x 7")["text"] == "All set."


def test_what_this_user_waived_is_left(scrubbed):
    session = poisoned(SECRET)
    *copy, summary = scrubbed(session, "clear --waive 6 ours").splitlines(keepends=True)
    assert copy == [line.replace(SECRET.encode(), b"[REDACTED-cdbsh]") for line in session.lines()[:-1]]
    assert b"heron" not in summary  # a rule fires on it too, and that was not waived
    waivers = (f"clear --waive {page} ours" for page in (2, 3, 6, 12))
    assert scrubbed(session, *waivers) == session.bytes()


@pytest.mark.parametrize(
    "saved", [gzip.compress, zstandard.compress, lambda data: BOM_UTF8 + data.replace(b"\n", b"\r\n")]
)
def test_the_copy_is_uncompressed_and_keeps_its_line_ends(scrubbed, saved):
    data = poisoned(SECRET).bytes()
    plain = scrubbed(data)
    assert scrubbed(saved(data)) == (saved(plain) if saved(data).startswith(BOM_UTF8) else plain)


@pytest.mark.parametrize("path", WITH_RESULTS, ids=lambda path: path.name)
def test_every_format_is_scrubbed(scrubbed, attach, path):
    data = path.read_bytes()
    assert scrubbed(data) == data
    leaky = data.replace(b"1 failed", f"{LEAK} 1 failed".encode())
    assert leaky != data and scrubbed(leaky) == leaky.replace(SECRET.encode(), b"[REDACTED-cdbsh]")
    copy = scrubbed(data.replace(b"1 failed", f"{INJECTION} 1 failed".encode()))
    assert b"heron" not in copy and any("withheld (injection)" in text for text in texts(attach(OUT), "result"))


@pytest.mark.parametrize("folder", ["s1", "session"])
def test_side_files_are_scrubbed_and_found_again(save, attach, cdbsh, folder):
    session, helper = Transcript(), Transcript("Look around.", agentId="a1", isSidechain=True)
    session.run("env", "<persisted-output>\nFull output saved to: /far/away/big.txt\n</persisted-output>")
    helper.reply(f"I found {SECRET} there.")
    path = save(session)
    for name, content in {"tool-results/big.txt": LEAK.encode(), "subagents/agent-a1.jsonl": helper.bytes()}.items():
        (path.parent / folder / name).parent.mkdir(parents=True)
        (path.parent / folder / name).write_bytes(content)
    assert (
        cdbsh("scrub", path, "-o", OUT).text == "Wrote copy.jsonl and 2 side files: 2 places masked, 0 pages stubbed.\n"
    )
    assert {"DB_PASSWORD=[REDACTED-cdbsh]", "I found [REDACTED-cdbsh] there."} <= set(texts(attach(OUT)))
    cdbsh("scrub", path, "-o", path.with_name("copy.jsonl"), "--force")
    assert (path.parent / folder / "tool-results/big.txt").read_text() == LEAK


def test_an_image_outlives_its_transcript(save, cdbsh):
    path = save(poisoned(SECRET))
    cdbsh("ingest", path, "-o", "img")
    path.unlink()
    (answer,) = cdbsh("scrub", "img", "-o", "new/folder/copy.jsonl", "--json").answers
    assert (answer["files"], answer["masked"], answer["stubbed"]) == (["new/folder/copy.jsonl"], 4, 1)


def test_only_force_replaces_a_file_and_never_the_transcript(save, cdbsh):
    session = poisoned(SECRET)
    path = save(session)
    OUT.write_text("mine")
    assert "--force" in cdbsh("scrub", path, "-o", OUT).error and OUT.read_text() == "mine"
    assert cdbsh("scrub", path, "-o", OUT, "--force").returncode == 0
    Path("link").symlink_to(path)
    for output in (path, "link", "."):
        assert cdbsh("scrub", path, "-o", output, "--force").returncode == 1
    assert path.read_bytes() == session.bytes()


def test_a_value_that_cannot_be_masked_stops_the_copy(scrubbed):
    session = poisoned(SECRET)
    session.respond({"type": "thinking", "thinking": "Hm.", "signature": "Qk" * 60 + SECRET})
    with pytest.raises(UnverifiedError, match="value_left"):
        scrubbed(session)
    assert not list(Path().iterdir())


def test_a_copy_that_is_still_sealed_is_not_written(scrubbed, monkeypatch):
    monkeypatch.setattr(Secrets, "masked", lambda self, leaf, text, _: text)
    with pytest.raises(UnverifiedError, match="still_sealed"):
        scrubbed(poisoned(SECRET))
    assert not OUT.exists()


def test_a_copy_that_still_holds_a_tombstoned_page_is_not_written(scrubbed, monkeypatch):
    monkeypatch.setattr("cdbsh.rewrite.scrub.scrubber._Scrubber._clean", lambda self, _, leaf: leaf.text)
    with pytest.raises(UnverifiedError, match="still_withheld"):
        scrubbed(Transcript("The ocelot merger is off."), "tombstone 0 private")
    assert not OUT.exists()


def test_a_copy_that_parts_a_call_from_its_result_is_not_written(scrubbed, monkeypatch):
    monkeypatch.setattr(Secrets, "masked", lambda self, leaf, text, _: b"other" if leaf.key == b"tool_use_id" else text)
    with pytest.raises(UnverifiedError, match="structure"):
        scrubbed(poisoned(SECRET))


def test_people_are_unnamed_unless_they_are_to_be_kept(save, cdbsh):
    session = Transcript("Mail kim@quill.test the log.", cwd="/Users/kimberlee/app", gitBranch="kimberlee/fix")
    session.run("ls -l /Users/kimberlee", "-rw-r--r-- 1 kimberlee staff notes.txt")
    path = save(session)
    assert "Replaced 2 names" in cdbsh("scrub", path, "-o", OUT).text
    unnamed = session.bytes().replace(b"kimberlee", b"user1").replace(b"kim@quill.test", b"person1@example.com")
    assert OUT.read_bytes() == unnamed
    cdbsh("scrub", path, "-o", OUT, "--force", "--keep-names")
    assert OUT.read_bytes() == session.bytes()


def test_what_looks_random_is_listed(save, cdbsh):
    odd = f"k3J9{fake_secret(8)}"
    assert odd in cdbsh("scrub", save(Transcript(f"Have a look at {odd} now.")), "-o", OUT).text


def test_signed_thinking_goes_whole_or_stays_whole(scrubbed):
    session = Transcript()
    for number, thought in enumerate((f"So {LEAK} it is.", "Nothing here.")):
        session.respond({"type": "thinking", "thinking": thought, "signature": fake_secret(number + 1, 160)})
    _, changed, unchanged = scrubbed(session).splitlines(keepends=True)
    assert json.loads(changed)["message"]["content"] == [{"type": "text", "text": "[cdbsh: signed thinking left out]"}]
    assert unchanged == session.lines()[2]


def test_a_record_of_thinking_that_must_stay_loses_its_signature():
    def part(text, **signature):
        return {"id": "p1", "type": "reasoning", "text": text, "metadata": {"anthropic": signature}}

    before, after = (json.dumps(part(text, signature="abc")).encode() for text in ("old", "new"))
    record, count = without_changed_thinking(of_record(before), after)
    assert (json.loads(record), count) == (part("new"), 1)


def test_a_value_that_bookkeeping_cut_short_is_masked(scrubbed):
    session = Transcript(f"{LEAK} so try {SECRET}")
    session.records.append({"type": "last-prompt", "lastPrompt": f"so try {SECRET[:15]}…"})
    assert SECRET[:10].encode() not in scrubbed(session)


def test_a_guess_is_masked_throughout_its_step_and_nowhere_else(scrubbed, monkeypatch):
    def screen(self, body, kind):
        return [Finding("credential", "guess", *pin.span(1), weak=True) for pin in re.finditer(rb"pin (\w+)", body)]

    monkeypatch.setattr(Chain, "screen", screen)
    session = Transcript()
    session.tool("Bash", {"command": "cat a"}, f"pin {SECRET}", details={"lines": [f"+{SECRET}"]})
    session.reply(SECRET)
    assert [SECRET.encode() in line for line in scrubbed(session).splitlines()] == [False, False, False, True]


def test_a_neighbour_in_another_block_of_a_prompt_is_masked_too(scrubbed):
    neighbour = fake_secret(9)
    blocks = [{"type": "text", "text": LEAK}, {"type": "text", "text": f"PEPPER={neighbour}"}]
    copy = scrubbed(json.dumps([{"role": "user", "content": blocks}]).encode())
    assert (b"PEPPER=" in copy, neighbour.encode() in copy) == (True, False)
