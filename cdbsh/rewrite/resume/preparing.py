"""Seeing that an agent has a session to go on with.

An image may come from anyone. Its id, its folder and its settings are used only if this user made it, from a
transcript in the agent's own folder. Any other becomes a new session in the current folder.
"""

import os
import re
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple

from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Page
from cdbsh.core.protocols import AgentCopy, BranchPlan, ReadsStores, Resumes, TakesSessionsBack
from cdbsh.image.format import archive
from cdbsh.image.format import table as tables
from cdbsh.image.raw import RawImage
from cdbsh.image.records.kept import kept_files
from cdbsh.readers.detect import reader_for
from cdbsh.rewrite.drafts import Draft
from cdbsh.rewrite.resume.ending import ending_at
from cdbsh.rewrite.scrub.scrubber import scrubbed
from cdbsh.rewrite.scrub.verifying import ScrubbedDraft, UnverifiedError
from cdbsh.sources.source import Source
from cdbsh.system import files

_PLAIN_WORD = r"[A-Za-z0-9][A-Za-z0-9_-]{0,127}"

# The agent still has the session; its files were put back; it is a new one; or we cannot tell, and only know a command.
Readiness = Literal["kept", "restored", "new", "unknown"]


class Prepared(NamedTuple):
    session: str
    cwd: Path
    command: list[str]
    state: Readiness
    page: int | None = None  # the last of a new session


def prepare(image: RawImage, at: Page | None) -> Prepared:
    """Nothing that exists is written over, and nothing is started."""
    if image.table.parent:
        raise CdbshError("this is a subagent's transcript; resume the session that started it")
    with kept_files(image) as kept:
        _, reader = reader_for(Source(kept.folder, kept.names[0]))
        if isinstance(reader, TakesSessionsBack):
            draft = Draft(reader=reader, folder=kept.folder, names=kept.names, plain=kept.plain)
            return _handed_back(image, draft, reader, at)
    if not isinstance(reader, Resumes):
        raise CdbshError(f"there is no way to resume a session of {image.shown.agent}; `handoff` briefs a new one")
    if at is not None:
        raise CdbshError("only Claude Code and Codex can be resumed at a page; `handoff` briefs a new session")
    places = {*reader.history(), *(reader.stores() if isinstance(reader, ReadsStores) else ())}
    is_own = _is_signed(image) and Path(image.table.origin) in {place.resolve() for place in places}
    cwd = _recorded_folder(image) if is_own else None
    return _prepared(reader, image.shown.id, cwd or Path.cwd(), "unknown")


def _handed_back(image: RawImage, draft: Draft, reader: TakesSessionsBack, at: Page | None) -> Prepared:
    own = reader.agent_copy(Path(image.table.origin), draft.names) if _is_signed(image) else None
    cwd = _recorded_folder(image) if own else None
    if not own or not cwd or at is not None:
        return _new_session(scrubbed(image, draft), reader, at or image.pages[-1], cwd)
    if own.is_archived:
        raise CdbshError("its agent has archived this session; unarchive it there, or resume a copy at `last`")
    if all(map(os.path.lexists, own.paths)):
        return _prepared(reader, own.id, cwd, "kept")
    clean = scrubbed(image, draft)
    if clean.masked or clean.stubbed:  # it would be another session under the same id
        return _new_session(clean, reader, image.pages[-1], cwd)
    clean.verified()
    prepared = _prepared(reader, own.id, cwd, "restored")
    _put_back(image, own)
    return prepared


def _new_session(clean: ScrubbedDraft, reader: TakesSessionsBack, at: Page, own_folder: Path | None) -> Prepared:
    """All of the old one was scrubbed, since a later page may show what was a secret."""
    ending = ending_at(at.number, clean.image.pages, clean.draft.reader, clean.original.transcript())
    waived = _waived_in(clean)
    plan = BranchPlan(last_entry=ending.entry, cwd=own_folder or Path.cwd(), keeps_settings=own_folder is not None)
    branch = reader.branch(clean.draft.transcript(), plan)
    draft = replace(clean.draft, names=list(branch.files)).copied(lambda name: [branch.files[name]])
    copy = draft.ingested(clean.image.gate)
    if not _sealed_in(copy) <= waived:
        raise UnverifiedError("still_sealed")
    draft.publish(branch.folder / draft.names[0])
    return _prepared(reader, branch.id, plan.cwd, "new")._replace(page=ending.page)


def _waived_in(clean: ScrubbedDraft) -> set[bytes]:
    """A draft passes with a sealed page only if the person waived it."""
    if not (clean.masked or clean.stubbed or clean.image.seals or clean.secrets.followed):
        return set()  # the draft is the original, and the new session is read again in any case
    return _sealed_in(clean.verified())


def _sealed_in(image: RawImage) -> set[bytes]:
    return {image.table.pages[number].digest for number in image.sealed}


def _prepared(reader: Resumes, session: str, cwd: Path, state: Readiness) -> Prepared:
    if not re.fullmatch(_PLAIN_WORD, session):
        raise CdbshError("this session has no id that its agent could be given; `handoff` briefs a new one")
    return Prepared(session=session, cwd=cwd, command=reader.resume_command(session), state=state)


def _is_signed(image: RawImage) -> bool:
    return tables.load(image.folder / "table").ours


def _recorded_folder(image: RawImage) -> Path | None:
    folder = Path(image.shown.cwd)
    return folder.resolve() if folder.is_absolute() and folder.is_dir() else None


def _put_back(image: RawImage, own: AgentCopy) -> None:
    """The main file last, so that it is never there without its side files."""
    for original, path in reversed(list(zip(image.table.originals, own.paths, strict=True))):
        if not os.path.lexists(path):
            files.make_folder(path.parent)
            files.write_new(path, archive.original_blocks(image.folder, image.table, original))
