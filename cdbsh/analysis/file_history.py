"""Replaying what was recorded of a file, to tell what it held at each step."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import Literal, NamedTuple

from cdbsh.analysis.contents import ABSENT, GAP, Content, edited, listing, merged
from cdbsh.analysis.steps import open_text, step_end
from cdbsh.analysis.suspects import Doubt, Suspects
from cdbsh.analysis.touched import TouchedFile, file_named, tidy_path, touched_files
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import FileFact, Page
from cdbsh.image.pager import Image

Certainty = Literal["exact", "partial", "unknown"]


class Version(NamedTuple):
    page: int  # it holds from just after this page
    content: Content  # under a doubt, only the last that was known
    doubt: Doubt | None = None
    edit: int | None = None  # the call that made it
    drift: int | None = None  # the look that made it, if that found an edit's outcome changed, with no call to blame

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
    def suspects(self) -> Suspects:
        return Suspects(self.image)

    def find(self, name: str) -> TouchedFile:
        return file_named(self.files, name, self.image.table.cwd)

    def at(self, file: TouchedFile, page: int) -> tuple[Version, Version | None]:
        """The file just after a page, and the last version up to there of which anything is known."""
        current, known = Version(-1, Content()), None
        for version in self.versions(file):
            if version.page > page:
                # A later look at the file also tells what it was, if nothing can have changed it in between.
                looked = version.edit is None and version.certainty == "exact" != current.certainty
                if looked and not self.suspects.first(file.path, page, version.page + 1):
                    return version, version
                break
            current = version
            known = known if version.certainty == "unknown" else version
        return current, known

    def versions(self, file: TouchedFile) -> Iterator[Version]:
        """In order, from before the session. There is one for each look, each edit and each new doubt."""
        return self._replay(file, self._formatter_behind(_kind_of(file)))

    def _formatter_behind(self, kind: str) -> Doubt | None:
        """A hook can format files and leave no trace. Once one file shows that, none of its kind is trusted."""
        if kind not in self._formatters:
            edited_files = (file for file in self._by_kind[kind] if file.edits)
            drifts = (version.drift for file in edited_files for version in self._replay(file, None))
            page = next((page for page in drifts if page is not None), None)
            reason = "shows that edits to such files get reformatted, so this one may have been"
            self._formatters[kind] = None if page is None else Doubt(page, reason)
        return self._formatters[kind]

    def _replay(self, file: TouchedFile, formatter: Doubt | None) -> Iterator[Version]:
        image, version = self.image, Version(-1, Content())
        calls = sorted((step_end(image, image.pages[call]), call) for call in file.reads + file.edits)
        yield version
        for end, call in [*calls, (len(image.pages), None)]:
            fresh_edit = version.edit is not None and not version.doubt
            if version.certainty != "unknown":
                suspect = self.suspects.first(file.path, version.page, end)
                if formatter and fresh_edit:
                    suspect = version.page + 1, formatter
                if suspect:
                    version = Version(suspect[0], version.content, suspect[1])
                    yield from [version] if version.page < len(image.pages) else []
            if call is not None:
                later = list(self._after(version, file, image.pages[call], image.pages[end], fresh_edit))
                yield from later
                version = later[-1] if later else version

    def facts(self, page: Page, file: TouchedFile) -> list[FileFact]:
        """What a page recorded of one file. Raises SealedError."""
        by_path = self._shared_facts.get(page.number)
        if by_path is None:
            by_path = defaultdict(list)
            for fact in self.image.facts(page) if page.facts else ():
                by_path[tidy_path(fact.path, self.image.table.cwd)].append(fact)
            if len(by_path) > 1:  # or else one patch to many files would be read once for each
                self._shared_facts[page.number] = by_path
        return by_path.get(file.path, [])

    def _after(
        self, version: Version, file: TouchedFile, call: Page, result: Page, fresh_edit: bool
    ) -> Iterator[Version]:
        edit = call.number if call.action == "edit" else None
        try:
            looks, changes = self.facts(result, file), self.facts(call, file)
        except SealedError:
            yield Version(result.number, version.content, Doubt(result.number, "holds it, sealed", sealed=True), edit)
            return
        for look in looks:
            if seen := self._seen(version, look, result):
                content, agrees = seen
                page = max(version.page, result.number - (edit is not None))
                if not agrees and not version.doubt and version.page + 1 < page:
                    doubt = Doubt(result.number, "found it changed by something that was not recorded")
                    yield Version(version.page + 1, version.content, doubt)
                no_call_to_blame = not version.doubt or self.image.pages[version.doubt.page].kind == "note"
                drifted = fresh_edit and not agrees and no_call_to_blame
                version = Version(page, content, drift=result.number if drifted else None)
                yield version
        if edit is not None:
            yield _replayed(version, changes, edit, result.number)

    def _seen(self, version: Version, look: FileFact, result: Page) -> tuple[Content, bool] | None:
        """The content after a look at the file, and whether that agrees with what was last known."""
        known = version.content
        if look.verb == "before":
            if known.whole and known.text == look.text:
                return known, True
            return Content(look.text, ended=True) if look.text else ABSENT, not known.whole
        shown = listing(open_text(self.image, result) or "", look)
        if shown is None:
            return None
        combined = merged(known, shown)
        content = combined if combined and not version.doubt else merged(Content(), shown)
        return content or Content(), combined is not None

    def screened(self, file: TouchedFile, text: str) -> str:
        """Harmless edits can add up to a credential, so what they make goes through the gate as well."""
        image = self.image
        for rule in image.rules_on([FileFact("", "write", text)], "call"):
            calls = (image.pages[call] for call in file.reads + file.edits)
            pages = (page for call in calls for page in (call, image.pages[step_end(image, call)]))
            if not any(image.policy.waives(page, rule) for page in pages):
                raise SealedError(f"{file.name} is sealed as rebuilt ({rule}); `files {file.name}` lists its steps")
        return text


def _kind_of(file: TouchedFile) -> str:
    return file.name.rpartition(".")[2]


def _replayed(version: Version, changes: list[FileFact], call: int, end: int) -> Version:
    content, doubt = version.content, version.doubt
    unknown = Doubt(call, "edited it in a way that cannot be replayed")
    for change in changes:
        after = edited(content, change)
        if after is None:
            doubt = doubt or unknown
        else:
            content, doubt = after, doubt if change.verb == "edit" else None
    return Version(end, content, doubt if changes else doubt or unknown, call)


def refuse_if_sealed(file: TouchedFile, *versions: Version) -> None:
    """For an answer that would be the content of these versions."""
    for doubt in (version.doubt for version in versions):
        if doubt and doubt.sealed:
            raise SealedError(f"what page {doubt.page} recorded of {file.name} is sealed; `audit` says more")
