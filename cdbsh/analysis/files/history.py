"""Replaying what was recorded of a file, to tell what it held at each step."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from cdbsh.analysis.files.effects.timeline import Doubt
from cdbsh.analysis.files.habits import as_applied, has_hunks_for_a_screen, is_patch, unsure_of_patch
from cdbsh.analysis.files.known_text import KnownText, listing, printed
from cdbsh.analysis.files.moves import Departure, MovedTexts
from cdbsh.analysis.files.recorded_hunks import hunks_among, old_side, restored, without_guesses
from cdbsh.analysis.files.records import FileRecords
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.analysis.files.versions import NEVER_SEEN, FileVersion, after_edit, seen_in_part, seen_whole
from cdbsh.analysis.steps import open_text, step_end
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import FileFact, Page
from cdbsh.image.safe import Image

FOUND_CHANGED = "found it changed by something that was not recorded"


class FileHistory(FileRecords):
    def __init__(self, image: Image) -> None:
        super().__init__(image)
        self._formatters: dict[str, Doubt | None] = {}
        self._moved = MovedTexts(self._departures)
        self._by_kind: defaultdict[str, list[TouchedFile]] = defaultdict(list)
        for file in self.changed:
            self._by_kind[_kind_of(file)].append(file)

    def at(self, file: TouchedFile, page: int) -> tuple[FileVersion, FileVersion | None]:
        """The file just after a page, and the last version up to there of which anything is known."""
        current, known = NEVER_SEEN, None
        for version in self.versions(file):
            if version.page > page:
                # A later look at the file also tells what it was, if nothing can have changed it in between.
                looked = version.edit is None and version.certainty == "exact" != current.certainty
                if looked and not self.side_effects.first(file.path, page, version.page + 1):
                    return version, version
                break
            current = version
            known = known if version.certainty == "unknown" else version
        return current, known

    def versions(self, file: TouchedFile) -> Iterator[FileVersion]:
        """In order, from before the session. There is one for each look, each edit and each new doubt."""
        return self._replay(file, self._formatter_behind(_kind_of(file)))

    def screened(self, file: TouchedFile, text: str) -> str:
        """Harmless edits can add up to a credential, so what they make goes through the gate as well."""
        image = self.image
        calls = (image.pages[call] for call in file.reads + file.edits)
        steps = (page for call in calls for page in (call, image.pages[step_end(image, call)]))
        return image.masked(text, "call", waived_on=steps)

    def _formatter_behind(self, kind: str) -> Doubt | None:
        """A hook can format files and leave no trace. Once one file shows that, none of its kind is trusted."""
        if kind not in self._formatters:
            signs = (version.reformatted_at for file in self._by_kind[kind] for version in self._replay(file, None))
            page = next((page for page in signs if page is not None), None)
            reason = "suggests that edits to such files get reformatted, so this one may have been"
            self._formatters[kind] = None if page is None else Doubt(page, reason)
        return self._formatters[kind]

    def _replay(self, file: TouchedFile, formatter: Doubt | None) -> Iterator[FileVersion]:
        image, version = self.image, NEVER_SEEN
        calls = sorted((step_end(image, image.pages[call]), call) for call in file.reads + file.edits)
        yield version
        for end, call in [*calls, (len(image.pages), None)]:
            fresh_edit = version.edit is not None and not version.doubt
            if version.certainty != "unknown":
                # A command that wrote the file may have gone on to change it.
                by_command = version.edit is not None and image.pages[version.edit].command is not None
                stays_gone = version.edit is not None and not version.content.exists and self.only_deletes(version.edit)
                since = version.page - 1 if by_command and not stays_gone else version.page
                suspect = self.side_effects.first(file.path, since, end)
                if formatter and fresh_edit and not by_command and version.content.exists:
                    suspect = version.page + 1, formatter
                if suspect:
                    version = FileVersion(page=suspect[0], content=version.content, doubt=suspect[1])
                    if version.page < len(image.pages):
                        yield version
            if call is not None:
                later = list(self._after(version, file, image.pages[call], image.pages[end], fresh_edit))
                yield from later
                version = later[-1] if later else version

    def _after(
        self, version: FileVersion, file: TouchedFile, call: Page, result: Page, fresh_edit: bool
    ) -> Iterator[FileVersion]:
        try:
            recorded, asked = self.facts(result, file), self.facts(call, file)
        except SealedError:
            doubt = Doubt(result.number, "holds it, sealed", sealed=True)
            edit = call.number if call.action == "edit" else None
            yield FileVersion(page=result.number, content=version.content, doubt=doubt, edit=edit)
            return
        is_edit = call.action == "edit" or bool(asked) or self.is_rewrite(call, file)
        hunks = sure_hunks = hunks_among(recorded)
        if has_hunks_for_a_screen(self.image):
            hunks = restored(hunks, asked, version.content)
            sure_hunks = without_guesses(hunks, asked, version.content)
        writes = any(fact.verb == "write" for fact in asked)
        if writes and self._was_mentioned(file, call) and is_patch(self.image, call):
            recorded = []  # it says that the file is new, and would say so of any
        if seen := self._seen(version, file, recorded, sure_hunks, result):
            content, agrees = seen
            page = max(version.page, result.number - 1 if is_edit else result.number)
            if not agrees and not version.doubt and version.page + 1 < page:
                doubt = Doubt(result.number, FOUND_CHANGED)
                yield FileVersion(page=version.page + 1, content=version.content, doubt=doubt)
            no_call_to_blame = not version.doubt or self.image.pages[version.doubt.page].kind == "note"
            is_reformatted = fresh_edit and not agrees and no_call_to_blame
            version = FileVersion(page=page, content=content, reformatted_at=result.number if is_reformatted else None)
            yield version
        if is_edit:
            asked = as_applied(self.image, [self._as_change(fact, file, call) for fact in asked], version.content)
            version = self._edited(version, call, result, asked, sure_hunks)
            yield replace(version, hunks=hunks, may_hide_tabs=hunks != sure_hunks)

    def _was_mentioned(self, file: TouchedFile, call: Page) -> bool:
        """Whether an earlier step used the file, or a command went for it by name."""
        named = self.side_effects.first_to_name(file.path)
        return min(file.reads[:1] + file.edits[:1] + ([named.page] if named else [])) < call.number

    def _edited(
        self, version: FileVersion, call: Page, result: Page, asked: list[FileFact], hunks: list[FileFact]
    ) -> FileVersion:
        trusts_hunks = not has_hunks_for_a_screen(self.image)
        made = after_edit(
            version, call=call.number, end=result.number, asked=asked, hunks=hunks, trusts_hunks=trusts_hunks
        )
        only_edits = all(fact.verb == "edit" for fact in asked)
        reason = unsure_of_patch(asked, made.content) if only_edits and not (hunks or made.doubt) else ""
        return replace(made, doubt=Doubt(result.number, reason)) if reason and is_patch(self.image, call) else made

    def _seen(
        self, version: FileVersion, file: TouchedFile, recorded: list[FileFact], hunks: list[FileFact], result: Page
    ) -> tuple[KnownText, bool] | None:
        """The content after a result showed the file, and whether that agrees with what was last known."""
        for fact in recorded:
            if fact.verb == "before":
                return seen_whole(version, fact.text)
        if hunks:
            return seen_in_part(version, [old_side(hunk) for hunk in hunks])
        read = next((fact for fact in recorded if fact.verb == "read"), None)
        if read is None and result.action != "read":
            return None
        if result.action == "run" and self._ran_beside_a_change(version, file, result):
            return None
        body = open_text(self.image, result) or ""
        if read is None and (numbered := re.match(r" *(\d{1,9})(?:→|\t)", body)):
            read = FileFact(file.path, "read", first_line=int(numbered[1]))
        shown = read and (printed if result.action == "run" else listing)(body, read)
        return seen_in_part(version, [shown]) if shown else None

    def _ran_beside_a_change(self, version: FileVersion, file: TouchedFile, result: Page) -> bool:
        """Commands that are sent together may run in any order, whichever is answered first."""
        sent = self.image.call_of(result).number
        was_edited = version.edit is not None and version.page > sent
        return was_edited or self.side_effects.first(file.path, sent, result.number) is not None

    def _as_change(self, fact: FileFact, file: TouchedFile, call: Page) -> FileFact:
        """A move deletes one file, and writes another if what it held is known."""
        if fact.verb != "move":
            return fact
        if fact.path == file.path:
            return fact._replace(verb="delete")
        text = self._moved.text(call.number, fact.path) if fact.path in self.files else None
        return fact if text is None else FileFact(file.path, "write", text=text)

    def _departures(self, path: str) -> Iterator[Departure]:
        file, pages = self.files[path], self.image.pages
        for previous, version in pairwise(self._replay(file, None)):
            if version.edit is None or not version.asked or version.asked[-1].verb != "delete":
                continue
            call, last = pages[version.edit], previous
            if edits := version.asked[:-1]:  # one patch can edit a file and then move it
                last = self._edited(previous, call, pages[version.page], list(edits), list(version.hunks))
            # The same line may have changed it first, as in `sed -i ... a && mv a b`.
            is_known = last.certainty == "exact" and last.content.exists and not self.is_suspected_by_name(call, file)
            yield call.number, last.content.text if is_known else None


def _kind_of(file: TouchedFile) -> str:
    return file.name.rpartition(".")[2]
