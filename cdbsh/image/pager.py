"""The one way out for page bytes: the digest, the journal, and then the gate."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from cdbsh.core.errors import DamageError, SealedError
from cdbsh.core.pages import FileFact, Kind, Page
from cdbsh.core.verdict import Carrier, Finding, Reason, Seal, Sighting, seals_from
from cdbsh.gates import known
from cdbsh.gates.masking import covers
from cdbsh.image import cache, forensics
from cdbsh.image.index import Index, index_of
from cdbsh.image.journal import Decision, Link
from cdbsh.image.line_pattern import LinePattern
from cdbsh.image.other_texts import OtherTexts, masked_facts
from cdbsh.image.policy import comes_from
from cdbsh.image.raw import RawImage
from cdbsh.image.safe import Image, Storage
from cdbsh.text.encoding import decode, encode
from cdbsh.text.pictures import picture_type
from cdbsh.text.spans import merged

RESIDENT_BYTES = 64 << 20  # of admitted bodies, kept so that each is screened once for each time it leaves the swap


class Pager(Image):
    """Makes a raw image safe. `Image` says what each method gives."""

    def __init__(self, raw: RawImage) -> None:
        self._raw = raw
        self._take_words()
        self._resident: dict[int, bytes] = {}
        self._resident_facts: dict[int, list[FileFact]] = {}
        self._resident_bytes = 0
        self._resident_generation = raw.generation
        self._buried_paths = lru_cache(maxsize=1)(self._find_buried_paths)  # by generation

    def _take_words(self) -> None:
        table = self._raw.shown
        self.id, self.agent, self.cwd, self.caveat = table.id, table.agent, table.cwd, table.caveat
        self.branch, self.project = table.branch, table.project or table.cwd
        self.turns, self.compactions, self.threads = table.turns, table.compactions, table.threads

    @property
    def pages(self) -> Sequence[Page]:
        return self._raw.pages

    @property
    def withheld(self) -> Mapping[int, Sequence[Seal]]:
        return self._raw.withheld

    @property
    def sealed(self) -> Mapping[int, Sequence[Seal]]:
        return self._raw.sealed

    @property
    def generation(self) -> int:
        return self._raw.generation

    @property
    def title(self) -> str:
        return self._raw.title

    @property
    def storage(self) -> Storage:
        table = self._raw.shown
        return Storage(
            store=table.store,
            table_bytes=(self._raw.folder / "table").stat().st_size,
            swap_bytes=table.swap.size,
            source_bytes=table.source_bytes,
            source_files=len(table.originals),
            kept_source_bytes=table.source.size,
            damaged_lines=table.damaged_lines,
            damaged_at=list(table.originals[0].damaged_lines),
            skipped=dict(table.skipped),
        )

    def read(self, page: Page) -> bytes:
        self._refuse_if_withheld(page)
        body = self._resident_body(page)
        return self._admit(page) if body is None else body

    def matching(self, pages: Iterable[Page], pattern: LinePattern) -> Iterator[tuple[Page, bytes]]:
        for page in pages:
            if page.number not in self.withheld and pattern.is_in(self._raw.indexable(page) or b""):
                # The page-in may mask more than the table did.
                yield from ((page, body) for _, body in self.admitted([page]) if pattern.is_in(body))

    def facts(self, page: Page) -> list[FileFact]:
        self.read(page)
        if page.number not in self._resident_facts:
            facts = self._resident_facts[page.number] = self._admit_facts(page)
            self._resident_bytes += sum(len(fact.old) + len(fact.text) for fact in facts)
        return list(self._resident_facts[page.number])

    def _admit_facts(self, page: Page) -> list[FileFact]:
        facts = self._raw.unscreened_facts(page)
        if page.kind == "result" and not self._buried_paths(self.generation).isdisjoint(fact.path for fact in facts):
            raise SealedError(f"page {page.number} recorded a file that a withheld page also holds; see `journal`")
        # A file's earlier state is no part of any body, so the gate has not seen it yet.
        return masked_facts(self._raw, page, facts)

    def command(self, call: Page) -> str | None:
        body = self.read(call)
        if call.command is None:
            return None
        stored = self._raw.swap.get(call.command)
        command = _as_text(call, stored)
        if stored in body:
            return command
        texts = OtherTexts(self._raw, call.kind, waived_on=[call])
        return texts.masked(command, f"the command at page {call.number}", self._raw.masked(call))

    def picture(self, page: Page, index: int) -> bytes:
        self.read(page)
        data = self._raw.swap.get(page.pictures[index])
        if not picture_type(data):
            raise SealedError(f"what page {page.number} calls a picture is not one, so it is withheld")
        return data

    def index(self) -> Index:
        return index_of(self._raw)

    def rules_on(self, text: str, kind: Kind = "note", *, waived_on: Iterable[Page] = ()) -> list[str]:
        return [found.rule for found in OtherTexts(self._raw, kind, waived_on).findings(text)]

    def masked(self, text: str, kind: Kind = "note", *, waived_on: Iterable[Page] = ()) -> str:
        return OtherTexts(self._raw, kind, waived_on).masked(text, "the text")

    def mask_everywhere(self, value: str) -> None:
        known.add_named(encode(value))
        self.refresh()
        cache.discard_shared()

    def unmask_everywhere(self, value: str) -> bool:
        was_named = known.remove_named(encode(value))
        self.refresh()
        return was_named

    def rules_firing(self, page: Page) -> tuple[str, ...]:
        return forensics.rules_firing(self._raw, page, self.strays())

    def strays(self) -> list[Sighting]:
        from cdbsh.image.records.strays import strays  # most commands never read the source

        found = strays(self._raw)
        self._take_words()
        return found

    def sightings(self) -> list[Sighting]:
        return list(forensics.sightings(self._raw))

    def carriers(self, numbers: Iterable[int]) -> dict[int, list[Carrier]]:
        return forensics.carriers(self._raw, numbers)

    def peek(self, page: Page) -> list[tuple[str, Reason | None]]:
        return forensics.peek(self._raw, page)

    @property
    def journal(self) -> Sequence[Link]:
        return self._raw.links

    def decide(self, decision: Decision) -> None:
        self._raw.decide(decision)
        if decision.action == "waive":
            self.strays()  # so that what was waived outside the pages is no longer taught
        cache.discard_paged_out(self.pages[number] for number in self.sealed)

    def refresh(self) -> None:
        self._raw.refresh()
        self._take_words()

    def is_cleared(self, page: Page) -> bool:
        return self._raw.policy.is_cleared(page)

    def has_source(self, source: str) -> bool:
        pages = self._raw.table.pages
        return any(comes_from(source, page, pages) for page in pages)

    def _refuse_if_withheld(self, page: Page) -> None:
        if page.number in self.withheld:
            ground = self.why_withheld(page)
            raise SealedError(f"page {page.number} is sealed: {ground}. `audit` says more, and `peek` shows it masked")

    def _admit(self, page: Page) -> bytes:
        body, findings = self._raw.standing(page)
        if missing := _not_sealed(findings, self.sealed.get(page.number, ())):
            self._raw.seal(page, seals_from((page.number, found) for found in missing))
            self._refuse_if_withheld(page)
        if masked := self._raw.masked(page):
            body = masked.body
        if not body.isascii():
            _as_text(page, body)
        self._resident_bytes += len(body)
        self._resident[page.number] = body
        return body

    def _resident_body(self, page: Page) -> bytes | None:
        if self._resident_generation != self.generation or self._resident_bytes > RESIDENT_BYTES:
            self._resident, self._resident_facts = {}, {}
            self._resident_bytes, self._resident_generation = 0, self.generation
        return self._resident.get(page.number)

    def _find_buried_paths(self, _generation: int) -> set[str]:
        """The files named by the steps that a person's decision withholds."""
        pages = self._raw.table.pages
        buried = [pages[number] for number, seals in self.withheld.items() if seals[0].is_decided]
        partners = [pages[page.partner] for page in buried if page.partner is not None]
        return {path for page in buried + partners for path in page.paths}


def _not_sealed(findings: list[Finding], seals: Sequence[Seal]) -> list[Finding]:
    """The findings that the seals of an open or a masked page do not answer."""
    spans = merged(span for seal in seals for span in seal.spans)
    return [found for found in findings if not (found.is_maskable and covers(spans, found.start, found.end))]


def _as_text(page: Page, blob: bytes) -> str:
    try:
        return decode(blob)
    except UnicodeDecodeError:
        raise DamageError(f"the image is damaged: page {page.number} is not text") from None
