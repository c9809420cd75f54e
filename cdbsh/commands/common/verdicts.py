"""How a session went, in a line each for its cost, tests and findings."""

from collections import Counter
from typing import NamedTuple

from cdbsh.analysis.cost.spending import Spending
from cdbsh.analysis.findings.ranked import findings, notable
from cdbsh.analysis.findings.runs import runs
from cdbsh.commands.common.money import lacks_input
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Line, Styled, dim
from cdbsh.text.wording import counted, dollars, first_few, rounded

KINDS_NAMED = 3


class Verdict(NamedTuple):
    usd: float | None
    tokens: int
    unpriced_tokens: int
    output_only: bool  # no input was recorded, so the cost is too low
    test_runs: int
    red_runs: int
    last_run: str  # its outcome; empty if there was none
    findings: dict[str, int]  # by kind, the gravest first

    @property
    def cost_line(self) -> Line:
        if not self.tokens:
            return dim("no usage was recorded")
        if self.usd is None:
            return [f"{rounded(self.tokens)} tokens", dim(", unpriced")]
        if self.output_only:
            return [f"over {dollars(self.usd)}", dim(": only the output was recorded")]
        unpriced = f", and {rounded(self.unpriced_tokens)} tokens unpriced" if self.unpriced_tokens else ""
        return [dollars(self.usd), dim(f" at list prices{unpriced}")]

    @property
    def tests_line(self) -> Line:
        if not self.test_runs:
            return dim("no run was recognised")
        ending = {"pass": Styled("passed", "good"), "fail": Styled("failed", "error")}.get(
            self.last_run, dim("is unknown")
        )
        return [f"{counted(self.test_runs, 'run')}, {self.red_runs:,} red; the last ", ending]

    @property
    def findings_line(self) -> Line:
        kinds = [f"{count:,} {kind}" for kind, count in self.findings.items()]
        return Styled(first_few(kinds, KINDS_NAMED), "warning") if kinds else dim("none")


def verdict_on(image: Image) -> Verdict:
    spent, tests = image.analysis(Spending).total, [run for run in image.analysis(runs) if run.kind == "test"]
    return Verdict(
        usd=spent.usd,
        tokens=spent.tokens,
        unpriced_tokens=spent.unpriced_tokens,
        output_only=lacks_input(spent),
        test_runs=len(tests),
        red_runs=sum(run.outcome == "fail" for run in tests),
        last_run=tests[-1].outcome if tests else "",
        findings=dict(Counter(finding.kind for finding in notable(image.analysis(findings)))),
    )
