"""`compare`: two runs side by side."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.analysis.activity import Activities, Activity, active_seconds, models_used
from cdbsh.analysis.comparison import parting
from cdbsh.analysis.files.records import FileRecords
from cdbsh.commands.common.rows import Row, row
from cdbsh.commands.common.verdicts import Verdict, verdict_on
from cdbsh.core.pages import Page
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Block, Grid, Line, Styled, cite, clipped, dim, left, right, wrapped
from cdbsh.text.wording import counted, dollars, duration, first_few, rounded

FILES_NAMED = 4


class Side(NamedTuple):
    title: str
    agent: str
    models: list[str]
    active_seconds: float | None
    activity: Activity
    verdict: Verdict
    files: list[str]  # that it changed
    parts_at: Row | None  # None if it has no step there

    def facts(self) -> dict[str, Line]:
        verdict = self.verdict
        return {
            "task": self.title,
            "agent": self.agent,
            "model": ", ".join(self.models),
            "cost": [dollars(verdict.usd), dim(f", {rounded(verdict.tokens)} tokens")]
            if verdict.tokens
            else dim("unknown"),
            "time": dim("unknown") if self.active_seconds is None else duration(self.active_seconds),
            "calls": f"{self.activity.calls:,}",
            "tests": verdict.tests_line,
            "files": f"{len(self.files):,} changed",
            "findings": verdict.findings_line,
        }


class Comparison(NamedTuple):
    this: Side
    other: Side
    shared_steps: int | None  # prompts and calls before they part; None if they never do

    def show(self) -> Iterator[Block]:
        ours, theirs = self.this.facts(), self.other.facts()
        yield Grid(
            (left(), left("this"), clipped("the other")), [(dim(name), ours[name], theirs[name]) for name in ours]
        )
        sides = (("this", self.this, self.other), ("the other", self.other, self.this))
        only = [(name, sorted(set(one.files) - set(other.files))) for name, one, other in sides]
        yield Grid(
            (left(), wrapped()),
            [(dim(f"only {name} changed"), first_few(files, FILES_NAMED)) for name, files in only if files],
        )
        if self.shared_steps is None:
            yield from ("", "Their prompts and calls are the same.")
            return
        when = f"after {counted(self.shared_steps, 'step')}" if self.shared_steps else "at the first step"
        yield from ("", Styled(f"They part {when}:", "heading"))
        yield Grid((left(), right(), left(), clipped()), [[dim(name), *_step(one.parts_at)] for name, one, _ in sides])


def _step(about: Row | None) -> list[Line]:
    return [cite(about.page), about.what, about.description] if about else ["", "", dim("had ended")]


@command("compare last")
def compare(
    debugger: Debugger,
    target: Annotated[
        str, Param("TARGET", "a transcript, an image, a session's id, or `last`", completes="session", rest=True)
    ],
) -> Comparison:
    """Set this run beside another, and find the first step at which they part.

    It compares their cost, time, tests, files and findings. A step is a prompt or a call of the main thread, with
    paths taken from each session's own folder.
    """
    here, there = debugger.image, debugger.open(target)
    parted = parting(here, there)
    return Comparison(
        this=_side(here, parted.here if parted else None),
        other=_side(there, parted.there if parted else None),
        shared_steps=parted.shared_steps if parted else None,
    )


def _side(image: Image, parts_at: Page | None) -> Side:
    return Side(
        title=image.title,
        agent=image.agent,
        models=models_used(image),
        active_seconds=active_seconds(image.pages),
        activity=image.analysis(Activities).within(range(len(image.pages))),
        verdict=verdict_on(image),
        files=[file.path for file in FileRecords(image).changed],
        parts_at=row(image, parts_at) if parts_at else None,
    )
