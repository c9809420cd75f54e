"""`analyze`: what went wrong, and where to look."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, NamedTuple

from cdbsh.analysis.findings.diagnosis import FINDING_KINDS, Diagnosis, FindingKind
from cdbsh.analysis.findings.ranked import findings, notable
from cdbsh.commands.common.screenful import PAGES_CITED, cite_some
from cdbsh.core.errors import FoundError
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import Limit
from cdbsh.render.answers import Answer, answer
from cdbsh.render.blocks import Block, Grid, Line, Style, Styled, dim, left, wrapped
from cdbsh.text.display import abridged
from cdbsh.text.wording import counted

SHOWN = 4
QUOTED = 120  # characters, so that a screen holds them all

_STYLES: dict[FindingKind, Style] = {
    "steered": "error",
    "unsupported-claim": "error",
    "test-weakened": "error",
    "risky": "error",
    "tests-red": "error",
    "build-red": "error",
    "sealed": "sealed",
}


def _kinds(text: str) -> list[str]:
    kinds: list[str] = [*FINDING_KINDS] if text == "any" else text.split(",")
    if not set(kinds) <= set(FINDING_KINDS):
        raise ValueError(f"any, or some of {', '.join(FINDING_KINDS)}, with commas between")
    return kinds


FailOn = Annotated[
    Sequence[list[str]],
    Param("KINDS", "exit with 5 on a finding of these kinds, or `any`, to fail a CI job", parse=_kinds, repeat=True),
]
OnlyKinds = Annotated[
    Sequence[list[str]], Param("KINDS", "only findings of these kinds", parse=_kinds, repeat=True, short="k")
]


class Analysis(NamedTuple):
    findings: list[Diagnosis]

    def show(self, limit: int | None = None, caveat: str = "") -> Iterator[Block]:
        standing_out = notable(self.findings)
        listed = self.findings[:limit] if limit else standing_out[:SHOWN]
        if not listed:
            yield "Nothing stands out." if self.findings else "No findings."
        if listed:
            yield Grid((left(), wrapped()), (line for found in listed for line in _lines(found)))
        if rest := [found for found in self.findings if found not in listed]:
            yield dim(f"{_left_out(rest, standing_out)}: `-n {len(self.findings)}` shows all.")
        if caveat:
            yield dim(caveat)


def _left_out(rest: list[Diagnosis], standing_out: list[Diagnosis]) -> str:
    """Only those that stand out are counted as findings elsewhere, so the others are counted apart."""
    more = sum(found in standing_out for found in rest)
    stops = sum(found.minor for found in rest)
    repeats = len(rest) - more - stops
    counts = (
        (more, f"{more:,} more"),
        (repeats, f"{repeats:,} about the same pages"),
        (stops, f"{counted(stops, 'stop')} with no objection"),
    )
    return ", ".join(text for count, text in counts if count)


def kind_label(kind: FindingKind) -> Styled:
    return Styled(kind, _STYLES.get(kind, "warning"))


def brief(found: Diagnosis) -> str:
    """For one line. Of a person's objection, their own words tell more than ours."""
    is_objection = found.kind in ("rejected", "corrected", "interrupted")
    return f"“{found.evidence}”" if is_objection and found.evidence else found.sentence


def _lines(found: Diagnosis) -> Iterator[list[Line]]:
    yield [kind_label(found.kind), found.sentence]
    if found.evidence:
        yield ["", dim(f"“{abridged(found.evidence, QUOTED)}”")]
    pages = [dim("page " if len(found.pages) == 1 else "pages "), cite_some(found.pages, PAGES_CITED)]
    yield ["", [*pages, dim("  next: "), Styled(found.command, "command")]]


def of_kinds(found: Iterable[Diagnosis], kinds: Sequence[list[str]]) -> list[Diagnosis]:
    return [one for one in found if any(one.kind in given for given in kinds)]


def failure_on(found: Iterable[Diagnosis], fail_on: Sequence[list[str]]) -> FoundError | None:
    if failing := of_kinds(found, fail_on):
        kinds = ", ".join(dict.fromkeys(one.kind for one in failing))
        return FoundError(f"{counted(len(failing), 'finding')} that --fail-on names: {kinds}")
    return None


@command("analyze --fail-on tests-red,steered", mcp=True)
def analyze(debugger: Debugger, *, kind: OnlyKinds = (), fail_on: FailOn = (), limit: Limit = None) -> Answer[Analysis]:
    """Say what went wrong, the gravest first, and where to look.

    The kinds are steered, unsupported-claim, test-weakened, risky, tests-red, build-red, sealed, rejected,
    corrected, interrupted, loop, redone and cache-miss. Findings come from rules, with no model, so read the evidence
    before you act on one. A clean session has none.
    """
    found = debugger.image.analysis(findings)
    withheld = len(debugger.image.withheld)
    return answer(
        Analysis(of_kinds(found, kind) if kind else found),
        failure=failure_on(found, fail_on),
        limit=limit,
        caveat=f"{counted(withheld, 'withheld page')} could not be read." if withheld else "",
    )
