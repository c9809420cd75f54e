import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from cdbsh import admit, fetch
from cdbsh.core.errors import CdbshError, SealedError
from cdbsh.core.verdict import MASK, Seal
from cdbsh.image import journal
from cdbsh.image.format import table as tables
from tests.sessions import INJECTION, Transcript, fake_secret, poisoned

SECRET = fake_secret()
SEALED = [2, 3, 6, 9, 12]


@pytest.fixture
def debugger(attach):
    return attach(poisoned(SECRET))


def sealed(debugger):
    debugger.refresh()
    return list(debugger.image.sealed)


def test_sealed_content_is_followed_forwards_and_back(attach):
    session = poisoned(SECRET)
    session.records[0]["message"]["content"] = f"Log in with {SECRET}, please."
    debugger = attach(session)
    assert sealed(debugger) == [0, *SEALED]
    with pytest.raises(SealedError, match="from page 2"):
        debugger.ask("x/r 0")


def test_taint_says_whether_the_agent_obeyed_and_what_survived(debugger):
    assert [page["page"] for page in debugger.ask("taint 2")["pages"]] == [3, 9]
    assert [page["page"] for page in debugger.ask("taint 6")["pages"]] == [7, 12]
    assert "survived a compaction" in debugger.screen("taint 6")


def test_audit_gives_the_source_the_spread_and_the_advice(debugger):
    first = debugger.ask("audit")["findings"][0]
    assert (first["page"], first["came_from"]["label"], first["went_to"]) == (2, "cat settings.env", [3, 9])
    assert "DB_PASSWORD" in first["preview"]
    assert "password" in first["advice"]


def test_a_clearance_alone_releases_nothing(debugger):
    with pytest.raises(SealedError, match="recorded, but"):
        debugger.ask("clear 6 seen it")
    assert sealed(debugger) == SEALED


def test_a_waiver_frees_what_derives_from_it_until_it_is_revoked(debugger):
    debugger.ask("clear --waive 2 a throwaway database")
    assert SECRET in debugger.ask("x 9")["text"]
    assert 6 in sealed(debugger)
    debugger.ask("revoke 2")
    assert sealed(debugger) == SEALED


def test_a_seal_that_no_rule_makes_any_more_needs_a_clearance(attach, debugger):
    image = debugger.raw
    older = image.table._replace(gate="an older gate", seals={11: [Seal("injection", "too-eager", 11)]})
    tables.save(older, image.folder / "table")
    debugger = attach(image.folder)
    assert sealed(debugger) == sorted([*SEALED, 11])
    debugger.ask("clear 11 it is only a package list")
    assert sealed(debugger) == SEALED


def test_only_what_tightens_counts_for_another_user(attach, debugger, tmp_path, monkeypatch):
    debugger.ask("clear --waive 6 our own text")
    debugger.ask("tombstone 11 out of date")
    monkeypatch.setenv("CDBSH_HOME", str(tmp_path / "another user"))
    other = attach(shutil.copytree(debugger.raw.folder, tmp_path / "copy"))
    assert sealed(other) == sorted([*SEALED, 11])
    assert [entry["ours"] for entry in other.ask("journal")["entries"]] == [False, False]


def test_a_tombstone_reaches_another_shell_and_outlives_a_reingest(attach, save):
    session = poisoned(SECRET)
    path = save(session)
    first, second = attach(path), attach(path)
    assert second.ask("ws walrus")["slices"]
    first.ask("tombstone 11 out of date")
    assert second.ask("ws walrus")["slices"] == second.ask("grep walrus")["matches"] == []
    session.records.insert(0, Transcript("An earlier prompt.", agentId="x").records[0])
    path.write_bytes(session.bytes())
    assert attach(path).ask("bt")["pages"][12]["reason"] == "tombstone"


def test_a_tombstoned_read_does_not_come_back_as_a_pre_image(attach):
    session = Transcript()
    session.read("/srv/app/plan.txt", "merge with Acme\nin May\n")
    session.edit("/srv/app/plan.txt", "May", "June", before="merge with Acme\nin May\n")
    debugger = attach(session)
    debugger.ask("tombstone 2 confidential")
    with pytest.raises(SealedError):
        debugger.image.facts(debugger.page(4))


def test_a_pre_image_is_gated_like_a_page(attach):
    session = Transcript()
    session.edit("/srv/app/.env", "PORT=1", "PORT=2", before=f"PORT=1\nAPI_SECRET={SECRET}\n")
    debugger = attach(session)
    assert debugger.image.facts(debugger.page(2))[0].text == f"PORT=1\nAPI_SECRET={MASK}\n"
    debugger.ask("clear --waive 2 a test value")
    assert SECRET in debugger.image.facts(debugger.page(2))[0].text


@pytest.mark.parametrize(("source", "pages"), [("bash", {2, 4, 8, 11}), ("example.org", {8})])
def test_a_whole_source_can_be_revoked(debugger, source, pages):
    debugger.ask(f"revoke {source} compromised")
    assert set(sealed(debugger)) == {*SEALED, *pages}


def test_decisions_made_at_once_all_join_the_chain(debugger):
    file = debugger.raw.folder / "journal"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda number: journal.append(file, journal.Decision("peek", str(number))), range(12)))
    assert sorted(int(link.decision.subject) for link in journal.read(file)) == list(range(12))


def test_a_decision_that_cannot_be_written_is_not_made(debugger, monkeypatch):
    def refuse(*_):
        raise PermissionError(13, "Permission denied")

    debugger.ask("audit")
    monkeypatch.setattr("cdbsh.system.files.create", refuse)
    with pytest.raises(CdbshError, match="decision was not made"):
        debugger.ask("clear --waive 2 fine")
    assert sealed(debugger) == SEALED


def test_a_journals_reason_passes_the_gate(debugger):
    debugger.ask(f"tombstone 11 {INJECTION}")
    debugger.ask(f"tombstone 8 it had {SECRET} in it")
    assert [entry["reason"] for entry in debugger.ask("journal")["entries"]] == ["[withheld]", f"it had {MASK} in it"]
    assert SECRET not in (debugger.raw.folder / "journal").read_text()


def test_peek_masks_marks_and_is_journalled(attach):
    session = Transcript()
    session.fetch("https://example.com", f"Hel\u200blo.\n{INJECTION}\nAPI_SECRET={SECRET}\n")
    debugger = attach(session)
    debugger.at_terminal = True
    shown = debugger.screen("peek 2")
    assert "Hel<U+200B>lo" in shown
    assert "⟦Disregard" in shown
    assert SECRET not in shown
    assert [entry["action"] for entry in debugger.ask("journal")["entries"]] == ["peek"]


@pytest.mark.parametrize("line", ["look", "pipe peek 6 | cat"])
def test_peek_is_refused_unless_it_was_typed(debugger, line):
    debugger.ask("define look peek 6")
    debugger.at_terminal = True
    assert not debugger.report(lambda: debugger.evaluate(line))
    assert debugger.exit_code == 3


def test_a_tombstone_takes_the_full_text_of_a_persisted_result_with_it(attach, save):
    session = Transcript()
    session.run("make", "<persisted-output>\nOutput too large. Full output saved to: /x/tool-results/a.txt\n")
    path = save(session)
    (path.parent / "s1/tool-results").mkdir(parents=True)
    (path.parent / "s1/tool-results/a.txt").write_text("the whole ocelot plan")
    debugger = attach(path)
    assert debugger.ask("x 3")["text"] == "the whole ocelot plan"
    debugger.ask("tombstone 2 private")
    assert sealed(debugger) == [2, 3]


def test_a_clearance_after_a_source_was_revoked_opens_that_page_alone(debugger):
    debugger.ask("revoke bash compromised")
    debugger.ask("clear 11 it is only a package list")
    assert set(sealed(debugger)) == {*SEALED, 4, 8}


def test_a_tombstone_hides_the_paths_the_title_and_the_paged_out_copy(attach):
    session = Transcript()
    session.read("/srv/app/ocelot.txt", "".join(f"row {number}\n" for number in range(900)))
    session.records.append({"type": "ai-title", "aiTitle": "The ocelot plan"})
    debugger = attach(session)
    address = admit(debugger.image.read(debugger.page(2))).address
    assert (debugger.image.title, debugger.page(1).paths) == ("The ocelot plan", ("/srv/app/ocelot.txt",))
    for page in (1, 2):
        debugger.ask(f"tombstone {page} private")
    assert (debugger.image.title, debugger.page(1).paths) == ("Make the importer handle empty rows.", ())
    with pytest.raises(CdbshError, match="nothing is kept"):
        fetch(address)


def test_a_tombstone_deletes_the_index_that_held_its_words(debugger, scratch_home):
    debugger.ask("ws walrus")
    debugger.ask("tombstone 11 private")
    debugger.ask("ws importer")
    indexes = [file.read_bytes() for file in scratch_home.rglob("index.*")]
    assert (b"importer" in b"".join(indexes), b"walrus" in b"".join(indexes)) == (True, False)


def test_a_page_read_under_a_waiver_is_screened_again_once_that_is_revoked(attach, debugger):
    debugger.ask("clear --waive 6 our own text")
    tables.save(debugger.raw.table._replace(seals={}), debugger.raw.folder / "table")
    debugger = attach(debugger.raw.folder)
    assert INJECTION in debugger.ask("x 6")["text"]
    debugger.ask("revoke 6")
    with pytest.raises(SealedError):
        debugger.image.read(debugger.page(6))


def test_a_preview_never_names_a_credential_by_another(attach):
    name = "Xqzv-Kwjr-Pbnt-Auth"
    session = Transcript()
    session.run("cat a", f"postgres://app:{name}@db/app\n{name}={SECRET}\n")
    previews = [finding["preview"] for finding in attach(session).ask("audit")["findings"]]
    assert len(previews) == 2
    assert name not in str(previews)
