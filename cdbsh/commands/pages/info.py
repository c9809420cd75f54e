"""`info`: the whole image."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from cdbsh.analysis.activity import active_seconds, models_used
from cdbsh.commands.common.verdicts import Verdict, verdict_on
from cdbsh.core.pages import KINDS, MAIN
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Styled, dim, hint, left, wrapped
from cdbsh.text.display import cut_at_a_word
from cdbsh.text.wording import DAY, DAY_AND_MINUTE, MINUTE, clock, counted, duration, rounded, size_text

DAMAGED_LINES_SHOWN = 8


class Info(NamedTuple):
    title: str
    agent: str
    id: str
    cwd: str
    branch: str
    models: list[str]  # the most used first
    started: float | None
    ended: float | None
    active_seconds: float | None
    other_versions: list[str]  # their ids, if the transcript was ever rewritten
    caveat: str
    pages: int
    kinds: dict[str, int]
    prompts: int  # the person's
    results: int
    benign: int
    sealed: int
    heavy: int
    threads: int
    input_tokens: int  # of the main thread, with the cached ones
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

    def show(self, verdict: Callable[[], Verdict] | None = None) -> Iterator[Block]:
        """The verdict reads the pages, so it is worked out only for a screen."""
        task = cut_at_a_word(self.title.removesuffix("…")) if self.title.endswith("…") else self.title
        folder: Line = [self.cwd, dim(f" on {self.branch}" if self.branch else "")]
        facts: dict[str, Line] = {
            "task": Styled(task, "heading") if task else "",
            "agent": [self.agent, dim(f" {self.id}")],
            "model": ", ".join(self.models),
            "folder": folder if self.cwd or self.branch else "",
            "time": self._time,
        }
        if found := verdict and verdict():
            facts |= {"cost": found.cost_line, "tests": found.tests_line, "findings": found.findings_line}
        if self.input_tokens:
            facts["tokens"] = f"{rounded(self.input_tokens)} in, {rounded(self.output_tokens)} out" + (
                ", without subagents" if self.threads > 1 else ""
            )
        size = [
            counted(self.pages, "page"),
            counted(self.prompts, "prompt"),
            counted(self.kinds.get("call", 0), "call"),
        ]
        facts["size"] = ", ".join([*size, counted(self.threads - 1, "subagent")] if self.threads > 1 else size)
        facts["gate"] = (
            [Styled(f"{counted(self.sealed, 'page')} sealed", "sealed"), hint(": `audit`")] if self.sealed else ""
        )
        facts["versions"] = "; ".join(f"`attach {name}`" for name in self.other_versions)
        yield from self._facts(facts)

    def show_storage(self) -> Iterator[Block]:
        source = f"{size_text(self.source_bytes)} in {counted(self.source_files, 'file')}"
        yield from self._facts(
            {
                "pages": ", ".join(f"{count:,} {kind}" for kind, count in self.kinds.items()),
                "gate": f"{self.sealed:,} of {counted(self.pages, 'page')} sealed",
                "text": f"{size_text(self.raw_bytes)}, of which {size_text(self.dedup_saved)} is repeats, stored once",
                "stored": f"table {size_text(self.table_bytes)}, swap {size_text(self.swap_bytes)}",
                "source": f"{source}, kept in {size_text(self.kept_source_bytes)}",
            }
        )

    @property
    def _time(self) -> Line:
        if self.started is None:
            return ""
        is_one_day = clock(self.started, DAY) == clock(self.ended, DAY)
        end = clock(self.ended, MINUTE if is_one_day else DAY_AND_MINUTE)
        return [
            f"{clock(self.started, DAY_AND_MINUTE)} to {end}",
            dim(f", active for {duration(self.active_seconds or 0)}"),
        ]

    def _facts(self, facts: dict[str, Line]) -> Iterator[Block]:
        """With whatever could not be read, which every answer should own up to."""
        if self.skipped:
            facts["skipped"] = ", ".join(f"{count:,} {name}" for name, count in self.skipped.items())
        if self.damaged_lines:
            lines = ", ".join(map(str, self.damaged_at[:DAMAGED_LINES_SHOWN]))
            facts["damaged"] = Styled(
                f"{counted(self.damaged_lines, 'line')}{f', at {lines}' if lines else ''}", "warning"
            )
        yield Grid((left(), wrapped()), [(dim(name), fact) for name, fact in facts.items() if fact])
        if self.caveat:
            yield Styled(self.caveat, "warning")


@command("info", aliases=("i",), mcp=True)
def info(debugger: Debugger) -> Answer[Info]:
    """Sum the session up: its task, model, branch, time, cost, tests and findings.

    The active time leaves out waits of over five minutes for the person. The JSON also has what `info storage` shows;
    for that of the cost, tests and findings, use `cost`, `tests` and `analyze`.
    """
    return answer(_info(debugger), verdict=partial(debugger.image.analysis, verdict_on))


@command("info storage", name="info storage")
def info_storage(debugger: Debugger) -> Answer[Info]:
    """Count the pages and bytes that the image keeps."""
    found = _info(debugger)
    return Answer(found, found.show_storage, failure=None)


def _info(debugger: Debugger) -> Info:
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
        branch=image.branch,
        models=models_used(image),
        active_seconds=active_seconds(pages),
        other_versions=debugger.other_versions(),
        started=min(times, default=None),
        ended=max(times, default=None),
        caveat=image.caveat,
        pages=len(pages),
        kinds={kind: kinds[kind] for kind in KINDS if kinds[kind]},
        prompts=sum(page.is_request for page in pages),
        results=kinds["result"],
        benign=len(pages) - len(image.sealed),
        sealed=len(image.sealed),
        heavy=sum(page.heavy for page in pages),
        threads=len({page.thread for page in pages}),
        input_tokens=sum(turn.window for turn in image.turns if turn.thread == MAIN),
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
