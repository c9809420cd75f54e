"""`info`: the whole image."""

from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.core.pages import KINDS, MAIN
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.render.blocks import Block, Grid, Line, Styled, dim, left, wrapped
from cdbsh.text.wording import clock, counted, size_text

DAMAGED_LINES_SHOWN = 8


class Info(NamedTuple):
    title: str
    agent: str
    id: str
    cwd: str
    started: float | None
    ended: float | None
    caveat: str
    pages: int
    kinds: dict[str, int]
    results: int
    benign: int
    sealed: int
    heavy: int
    threads: int
    output_tokens: int
    raw_bytes: int
    dedup_saved: int
    distinct_blobs: int
    table_bytes: int
    swap_bytes: int
    source_bytes: int
    source_files: int
    kept_source_bytes: int
    damaged_lines: int
    damaged_at: list[int]  # in the main file
    skipped: dict[str, int]

    def show(self) -> Iterator[Block]:
        when = f"{clock(self.started, '%Y-%m-%d %H:%M')} to {clock(self.ended, '%Y-%m-%d %H:%M')}"
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in self.kinds.items())
        source = f"{size_text(self.source_bytes)} in {counted(self.source_files, 'file')}"
        lines = ", ".join(map(str, self.damaged_at[:DAMAGED_LINES_SHOWN]))
        facts: dict[str, Line] = {
            "session": Styled(self.title, "heading") if self.title else "",
            "agent": f"{self.agent} {self.id}",
            "folder": self.cwd,
            "time": when if self.started else "",
            "pages": f"{self.pages:,} in {counted(self.threads, 'thread')}",
            "kinds": kinds,
            "gate": f"{self.benign:,} benign, {self.sealed:,} sealed, {self.heavy:,} heavy",
            "output": f"{self.output_tokens:,} tokens on the main thread" if self.output_tokens else "",
            "bodies": f"{size_text(self.raw_bytes)} raw, {size_text(self.dedup_saved)} saved by dedup, "
            + counted(self.distinct_blobs, "blob"),
            "stored": f"table {size_text(self.table_bytes)}, swap {size_text(self.swap_bytes)}",
            "source": f"{source}, kept in {size_text(self.kept_source_bytes)}",
            "skipped": ", ".join(f"{count:,} {name}" for name, count in self.skipped.items()) or "nothing",
            "damaged": Styled(f"{counted(self.damaged_lines, 'line')}{f', at {lines}' if lines else ''}", "warning")
            if self.damaged_lines
            else "nothing",
        }
        yield Grid((left(), wrapped()), [(dim(name), fact) for name, fact in facts.items() if fact])
        if self.caveat:
            yield Styled(self.caveat, "warning")


@command("info", aliases=("i",), mcp=True)
def info(debugger: Debugger) -> Info:
    """Count the pages and bytes, and say what was skipped or damaged."""
    image = debugger.image
    storage, pages = image.storage, image.pages
    kinds = Counter(page.kind for page in pages)
    times = [page.time for page in pages if page.time]
    raw, distinct = sum(page.size for page in pages), {page.digest: page.size for page in pages}
    return Info(
        title=image.title,
        agent=image.agent,
        id=image.id,
        cwd=image.cwd,
        started=min(times, default=None),
        ended=max(times, default=None),
        caveat=image.caveat,
        pages=len(pages),
        kinds={kind: kinds[kind] for kind in KINDS if kinds[kind]},
        results=kinds["result"],
        benign=len(pages) - len(image.sealed),
        sealed=len(image.sealed),
        heavy=sum(page.heavy for page in pages),
        threads=len({page.thread for page in pages}),
        output_tokens=sum(turn.output for turn in image.turns if turn.thread == MAIN),
        raw_bytes=raw,
        dedup_saved=raw - sum(distinct.values()),
        distinct_blobs=len(distinct),
        table_bytes=storage.table_bytes,
        swap_bytes=storage.swap_bytes,
        source_bytes=storage.source_bytes,
        source_files=storage.source_files,
        kept_source_bytes=storage.kept_source_bytes,
        damaged_lines=storage.damaged_lines,
        damaged_at=storage.damaged_at,
        skipped=storage.skipped,
    )
