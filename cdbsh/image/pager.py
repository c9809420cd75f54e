"""The one way out for page bytes: the digest, the journal, and then the gate."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from cdbsh.core.errors import DamageError, SealedError
from cdbsh.core.pages import FileFact, Kind, Page
from cdbsh.core.verdict import Carrier, Reason, Seal, Sighting
from cdbsh.image import cache, forensics
from cdbsh.image.index import Index, index_of
from cdbsh.image.journal import Decision, Link
from cdbsh.image.line_pattern import LinePattern
from cdbsh.image.policy import comes_from
from cdbsh.image.raw import RawImage, text_of_facts
from cdbsh.image.safe import Image, Storage
from cdbsh.text.encoding import decode
from cdbsh.text.pictures import picture_type

RESIDENT_BYTES = 64 << 20  # of admitted bodies, kept so that each is screened once for each time it leaves the swap


class Pager(Image):
    """Makes a raw image safe. `Image` says what each method gives."""

    def __init__(self, raw: RawImage) -> None:
        self._raw = raw
        table = raw.table
        self.id, self.agent, self.cwd, self.caveat = table.id, table.agent, table.cwd, table.caveat
        self.branch, self.project = table.branch, table.project or table.cwd
        self.turns, self.compactions, self.threads = table.turns, table.compactions, table.threads
        self._resident: dict[tuple[bytes, Kind], bytes] = {}
        self._resident_bytes = 0
        self._resident_generation = raw.generation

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
        table = self._raw.table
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
        return self._admit(page, self._raw.swap.get(page.digest)) if body is None else body

    def matching(self, pages: Iterable[Page], pattern: LinePattern) -> Iterator[tuple[Page, bytes]]:
        for page in pages:
            if page.number not in self.withheld:
                body = self._resident_body(page) or self._raw.swap.get(page.digest)
                if pattern.is_in(body):
                    yield from self.admitted([page])

    def facts(self, page: Page) -> list[FileFact]:
        self.read(page)
        facts = self._raw.unscreened_facts(page)
        if page.kind == "result" and not self._buried_paths().isdisjoint(fact.path for fact in facts):
            raise SealedError(f"page {page.number} recorded a file that a withheld page also holds; see `journal`")
        # A file's earlier state is no part of any body, so the gate has not seen it yet.
        if rules := self.rules_on(text_of_facts(facts), page.kind, waived_on=[page]):
            raise SealedError(f"the file recorded at page {page.number} is sealed ({rules[0]}); see `help clear`")
        return facts

    def command(self, call: Page) -> str | None:
        body = self.read(call)
        if call.command is None:
            return None
        stored = self._raw.swap.get(call.command)
        command = _as_text(call, stored)
        if stored not in body and (rules := self.rules_on(command, call.kind, waived_on=[call])):
            raise SealedError(f"the command at page {call.number} is sealed ({rules[0]}); see `help clear`")
        return command

    def picture(self, page: Page, index: int) -> bytes:
        self.read(page)
        data = self._raw.swap.get(page.pictures[index])
        if not picture_type(data):
            raise SealedError(f"what page {page.number} calls a picture is not one, so it is withheld")
        return data

    def index(self) -> Index:
        return index_of(self._raw)

    def rules_on(self, text: str, kind: Kind = "note", *, waived_on: Iterable[Page] = ()) -> list[str]:
        rules = self._raw.rules_on(text, kind)
        pages = list(waived_on) if rules else []
        return [rule for rule in rules if not any(self._raw.policy.waives(page, rule) for page in pages)]

    def rules_firing(self, page: Page) -> tuple[str, ...]:
        return forensics.rules_firing(self._raw, page)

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
        cache.discard_paged_out(self.pages[number] for number in self.withheld)

    def refresh(self) -> None:
        self._raw.refresh()

    def is_cleared(self, page: Page) -> bool:
        return self._raw.policy.is_cleared(page)

    def has_source(self, source: str) -> bool:
        pages = self._raw.table.pages
        return any(comes_from(source, page, pages) for page in pages)

    def _refuse_if_withheld(self, page: Page) -> None:
        if page.number in self.withheld:
            ground = self.why_withheld(page)
            raise SealedError(f"page {page.number} is sealed: {ground}. `audit` says more, and `peek` shows it masked")

    def _admit(self, page: Page, body: bytes) -> bytes:
        findings = self._raw.gate.screen(body, page.kind)
        if standing := [found for found in findings if not self._raw.policy.waives(page, found.rule)]:
            self._raw.seal(page, (Seal(found.reason, found.rule, origin=page.number) for found in standing))
            self._refuse_if_withheld(page)
        if not body.isascii():
            _as_text(page, body)
        self._resident_bytes += len(body)
        self._resident[page.digest, page.kind] = body
        return body

    def _resident_body(self, page: Page) -> bytes | None:
        if self._resident_generation != self.generation or self._resident_bytes > RESIDENT_BYTES:
            self._resident, self._resident_bytes, self._resident_generation = {}, 0, self.generation
        return self._resident.get((page.digest, page.kind))

    def _buried_paths(self) -> set[str]:
        """The files named by the steps that a person's decision withholds."""
        pages = self._raw.table.pages
        buried = [pages[number] for number, seals in self.withheld.items() if seals[0].is_decided]
        partners = [pages[page.partner] for page in buried if page.partner is not None]
        return {path for page in buried + partners for path in page.paths}


def _as_text(page: Page, blob: bytes) -> str:
    try:
        return decode(blob)
    except UnicodeDecodeError:
        raise DamageError(f"the image is damaged: page {page.number} is not text") from None
