"""`outline`: one row for each prompt."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.activity import Activities, Activity, active_seconds, count_within
from cdbsh.analysis.conversation import exchanges
from cdbsh.analysis.cost.spending import Spending
from cdbsh.analysis.findings.ranked import findings, notable
from cdbsh.commands.common.money import cost_text, lacks_input
from cdbsh.commands.common.rows import row
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.render.blocks import Block, Grid, Line, Styled, clipped, dim, hint, left, parts_of, right, spare, text_of
from cdbsh.text.wording import MINUTE, clock, duration

_LEGEND = {"tests": "Tests are runs. ", "git": "Git is commits. ", "!": "! is findings. "}


class OutlineRow(NamedTuple):
    page: int
    last_page: int
    time: float | None
    active_seconds: float | None
    usd: float | None
    activity: Activity
    findings: int
    prompt: str
    rewound: bool


class Outline(NamedTuple):
    prompts: list[OutlineRow]
    output_only: bool  # no input was recorded, so the costs are too low

    def show(self) -> Iterator[Block]:
        counts = map(right, ("cost", "edits", "tests", "git", "!"))
        columns = [right("page"), left("time"), spare(right("took")), *counts, clipped("prompt")]
        rows = [_cells(one, self.output_only) for one in self.prompts]
        used = [index for index in range(len(columns)) if any(text_of(parts_of(cells[index])) for cells in rows)]
        yield Grid([columns[index] for index in used], [[cells[index] for index in used] for cells in rows])
        legend = "".join(_LEGEND.get(columns[index].title, "") for index in used)
        yield [dim(legend), hint("`read FROM-TO` shows a part.")]


def _cells(one: OutlineRow, output_only: bool) -> list[Line]:
    did = one.activity
    tests: list[str | Styled] = [Styled(f"{did.tests_failed}✗", "error")] if did.tests_failed else []
    if did.tests_passed:
        tests.append(Styled(f"{did.tests_passed}✓", "good"))
    return [
        Styled(str(one.page), "page"),
        dim(clock(one.time, MINUTE)),
        dim(duration(one.active_seconds) if one.active_seconds else ""),
        cost_text(one.usd, output_only),
        str(did.edits or ""),
        tests,
        str(did.commits or ""),
        Styled(str(one.findings or ""), "warning"),
        [dim("(rewound) " if one.rewound else ""), one.prompt],
    ]


@command("outline", mcp=True)
def outline(debugger: Debugger) -> Outline:
    """List the prompts, each with its time, cost, edits, tests, commits and findings."""
    image = debugger.image
    activities = image.analysis(Activities)
    spending = image.analysis(Spending)
    charges = spending.by_prompt()
    found = sorted(finding.page for finding in notable(image.analysis(findings)))

    def outlined(pages: range) -> OutlineRow:
        first, its_pages = image.pages[pages.start], image.pages[pages.start : pages.stop]
        return OutlineRow(
            page=first.number,
            last_page=pages[-1],
            time=next((page.time for page in its_pages if page.time), None),
            active_seconds=active_seconds(its_pages),
            usd=charges[first.number].usd if first.number in charges else None,
            activity=activities.within(pages),
            findings=count_within(found, pages),
            prompt=row(image, first).description.text if first.kind == "prompt" else "(before any prompt)",
            rewound=first.rewound,
        )

    return Outline(prompts=list(map(outlined, exchanges(image))), output_only=lacks_input(spending.total))
