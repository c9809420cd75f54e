"""`outline`: one row for each prompt."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.activity import Activities, Activity, active_seconds, count_within
from cdbsh.analysis.conversation import exchanges
from cdbsh.analysis.cost.spending import Spending
from cdbsh.analysis.findings.ranked import findings, notable
from cdbsh.commands.common.rows import row
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.render.blocks import Block, Grid, Line, Styled, clipped, dim, hint, left, parts_of, right, text_of
from cdbsh.text.wording import clock, dollars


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

    def show(self) -> Iterator[Block]:
        columns = [right("page"), left("time"), *map(right, ("cost", "edits", "tests", "git", "!")), clipped("prompt")]
        rows = [_cells(one) for one in self.prompts]
        used = [index for index in range(len(columns)) if any(text_of(parts_of(cells[index])) for cells in rows)]
        yield Grid([columns[index] for index in used], [[cells[index] for index in used] for cells in rows])
        yield [dim("Tests are runs, git is commits, ! is findings."), hint(" `read FROM-TO` shows a part.")]


def _cells(one: OutlineRow) -> list[Line]:
    did = one.activity
    tests: list[str | Styled] = [Styled(f"{did.tests_failed}✗", "error")] if did.tests_failed else []
    if did.tests_passed:
        tests.append(Styled(f"{did.tests_passed}✓", "good"))
    return [
        Styled(str(one.page), "page"),
        dim(clock(one.time, "%H:%M")),
        "" if one.usd is None else dollars(one.usd),
        str(did.edits or ""),
        tests,
        str(did.commits or ""),
        Styled(str(one.findings or ""), "warning"),
        [dim("(rewound) " if one.rewound else ""), one.prompt],
    ]


@command("outline", mcp=True)
def outline(debugger: Debugger) -> Outline:
    """List the prompts, each with its cost, edits, tests, commits and findings."""
    image = debugger.image
    activities = image.analysis(Activities)
    charges = image.analysis(Spending).by_prompt()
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

    return Outline([outlined(pages) for pages in exchanges(image)])
