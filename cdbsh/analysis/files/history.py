"""Replaying what was recorded of a file, to tell what it held at each step."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from cdbsh.analysis.files.known_text import ABSENT, GAP, KnownText, edited, listing, merged
from cdbsh.analysis.files.side_effects import Doubt, SideEffects
from cdbsh.analysis.files.touched import TouchedFile, file_named, tidy_path, touched_files
from cdbsh.analysis.steps import open_text, step_end
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import FileFact, Page
from cdbsh.image.safe import Image

Certainty = Literal["exact", "partial", "unknown"]


@dataclass(frozen=True)
class FileVersion:
    page: int  # it holds from just after this page
    content: KnownText  # if there is a doubt, the last content that was known
    doubt: Doubt | None = None
    edit: int | None = None  # the call that made it
    # The page of a read that found the file changed since the last edit, although no call in between explains that.
    # It is the sign of a formatter that runs as a hook.
    reformatted_at: int | None = None

    @property
    def certainty(self) -> Certainty:
        if self.doubt or self.content.text == GAP:
            return "unknown"
        return "exact" if self.content.whole else "partial"


class FileHistory:
    def __init__(self, image: Image) -> None:
        self.image = image
        self.files = touched_files(image)
        self._shared_facts: dict[int, dict[str, list[FileFact]]] = {}
        self._formatters: dict[str, Doubt | None] = {}
        self._by_kind: defaultdict[str, list[TouchedFile]] = defaultdict(list)
        for file in self.files.values():
            self._by_kind[_kind_of(file)].append(file)

    @cached_property
    def side_effects(self) -> SideEffects:
        return SideEffects(self.image)

    def find(self, name: str) -> TouchedFile:
        return file_named(self.files, name, self.image.cwd)

    def at(self, file: TouchedFile, page: int) -> tuple[FileVersion, FileVersion | None]:
        """The file just after a page, and the last version up to there of which anything is known."""
        current, known = FileVersion(-1, KnownText()), None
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

    def _formatter_behind(self, kind: str) -> Doubt | None:
        """A hook can format files and leave no trace. Once one file shows that, none of its kind is trusted."""
        if kind not in self._formatters:
            edited_files = (file for file in self._by_kind[kind] if file.edits)
            signs = (version.reformatted_at for file in edited_files for version in self._replay(file, None))
            page = next((page for page in signs if page is not None), None)
            reason = "shows that edits to such files get reformatted, so this one may have been"
            self._formatters[kind] = None if page is None else Doubt(page, reason)
        return self._formatters[kind]

    def _replay(self, file: TouchedFile, formatter: Doubt | None) -> Iterator[FileVersion]:
        image, version = self.image, FileVersion(-1, KnownText())
        calls = sorted((step_end(image, image.pages[call]), call) for call in file.reads + file.edits)
        yield version
        for end, call in [*calls, (len(image.pages), None)]:
            fresh_edit = version.edit is not None and not version.doubt
            if version.certainty != "unknown":
                suspect = self.side_effects.first(file.path, version.page, end)
                if formatter and fresh_edit:
                    suspect = version.page + 1, formatter
                if suspect:
                    version = FileVersion(suspect[0], version.content, suspect[1])
                    if version.page < len(image.pages):
                        yield version
            if call is not None:
                later = list(self._after(version, file, image.pages[call], image.pages[end], fresh_edit))
                yield from later
                version = later[-1] if later else version

    def facts(self, page: Page, file: TouchedFile) -> list[FileFact]:
        """What a page recorded of one file. Raises SealedError."""
        by_path = self._shared_facts.get(page.number)
        if by_path is None:
            if page.facts is None:
                return []
            by_path = defaultdict(list)
            for fact in self.image.facts(page):
                by_path[tidy_path(fact.path, self.image.cwd)].append(fact)
            if len(by_path) > 1:  # or else one patch to many files would be read once for each
                self._shared_facts[page.number] = by_path
        return by_path.get(file.path, [])

    def _after(
        self, version: FileVersion, file: TouchedFile, call: Page, result: Page, fresh_edit: bool
    ) -> Iterator[FileVersion]:
        edit = call.number if call.action == "edit" else None
        try:
            looks, changes = self.facts(result, file), self.facts(call, file)
        except SealedError:
            yield FileVersion(
                page=result.number,
                content=version.content,
                doubt=Doubt(result.number, "holds it, sealed", sealed=True),
                edit=edit,
            )
            return
        for look in looks:
            if seen := self._seen(version, look, result):
                content, agrees = seen
                page = max(version.page, result.number - (edit is not None))
                if not agrees and not version.doubt and version.page + 1 < page:
                    doubt = Doubt(result.number, "found it changed by something that was not recorded")
                    yield FileVersion(version.page + 1, version.content, doubt)
                no_call_to_blame = not version.doubt or self.image.pages[version.doubt.page].kind == "note"
                is_reformatted = fresh_edit and not agrees and no_call_to_blame
                version = FileVersion(page, content, reformatted_at=result.number if is_reformatted else None)
                yield version
        if edit is not None:
            yield _replayed(version, changes, edit, result.number)

    def _seen(self, version: FileVersion, look: FileFact, result: Page) -> tuple[KnownText, bool] | None:
        """The content after a look at the file, and whether that agrees with what was last known."""
        known = version.content
        if look.verb == "before":
            if known.whole and known.text == look.text:
                return known, True
            return KnownText(look.text, ended=True) if look.text else ABSENT, not known.whole
        shown = listing(open_text(self.image, result) or "", look)
        if shown is None:
            return None
        combined = merged(known, shown)
        content = combined if combined and not version.doubt else merged(KnownText(), shown)
        return content or KnownText(), combined is not None

    def screened(self, file: TouchedFile, text: str) -> str:
        """Harmless edits can add up to a credential, so what they make goes through the gate as well."""
        image = self.image
        calls = (image.pages[call] for call in file.reads + file.edits)
        steps = (page for call in calls for page in (call, image.pages[step_end(image, call)]))
        if rules := image.rules_on(text, "call", waived_on=steps):
            raise SealedError(f"{file.name} is sealed as rebuilt ({rules[0]}); `files {file.name}` lists its steps")
        return text


def _kind_of(file: TouchedFile) -> str:
    return file.name.rpartition(".")[2]


def _replayed(version: FileVersion, changes: list[FileFact], call: int, end: int) -> FileVersion:
    content, doubt = version.content, version.doubt
    unknown = Doubt(call, "edited it in a way that cannot be replayed")
    for change in changes:
        after = edited(content, change)
        if after is None:
            doubt = doubt or unknown
        else:
            content, doubt = after, doubt if change.verb == "edit" else None
    return FileVersion(page=end, content=content, doubt=doubt if changes else doubt or unknown, edit=call)


def refuse_if_sealed(file: TouchedFile, *versions: FileVersion) -> None:
    """For an answer that would be the content of these versions."""
    for doubt in (version.doubt for version in versions):
        if doubt and doubt.sealed:
            raise SealedError(f"what page {doubt.page} recorded of {file.name} is sealed; `audit` says more")
