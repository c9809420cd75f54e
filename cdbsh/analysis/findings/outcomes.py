"""How a check ended, given what the rest of its command line let us see."""

import re
from typing import Literal, NamedTuple

from cdbsh.analysis.findings.executions import Execution
from cdbsh.analysis.shell.labels import LOOKERS, SCAFFOLDING
from cdbsh.analysis.shell.reports import Report, crash, failure_to_start, is_silent, speaks_for_a_part, task_failure
from cdbsh.analysis.shell.runners import CheckKind
from cdbsh.analysis.shell.values import Invocation, names
from cdbsh.text.display import one_line

ExitStatus = Literal["zero", "non-zero", "hidden"]

BLANK_LINES = 3  # that may stand around an output, and that agents trim away
MOST_CHECKS = 20  # of a line whose echoes are read

_TIMED_OUT = (124, 143)  # exit codes
_PICKERS = names("awk egrep findstr grep rg sed select-string")
_FIRST_OF_PIPE = r"\$\{?(?:PIPESTATUS\[0\]|pipestatus\[1\])\}?"
_LAST_STATUS = r"\$\?"


class CheckedLine(NamedTuple):
    """The checks of one kind in a command line, and what the line printed."""

    execution: Execution
    kind: CheckKind
    places: list[int]  # the indexes of their invocations
    lines: list[str]

    @property
    def filters(self) -> list[Invocation]:
        return [one for index in self.places for one in self.execution.pipe_from(index)]

    @property
    def hides_exit(self) -> bool:
        return any(self.execution.invocations[index].hides_exit for index in self.places)

    @property
    def is_alone(self) -> bool:
        """Whether nothing else in the line does real work."""
        others = (one for index, one in enumerate(self.execution.invocations) if index not in self.places)
        return all(one.program in SCAFFOLDING | LOOKERS for one in others if one.program)


def settled(seen: CheckedLine, report: Report, *, takes_the_blame: bool) -> Report:
    """What the exit code and the pipes add to an output that shows no failure.

    `takes_the_blame`: if the line failed, no other check of it can be the cause.
    """
    if report.outcome == "unknown" and (cause := failure_to_start(seen.lines)):
        return report._replace(evidence=one_line(cause), ran_nothing=True)
    status = _exit_status(seen)
    if status != "hidden" and report.ran_nothing:
        return report
    if status == "zero" or (status == "hidden" and seen.kind != "test" and _said_nothing(seen)):
        return report._replace(outcome="pass")
    complaint = task_failure(seen.lines) or (crash(seen.lines) if report.outcome == "unknown" else "")
    if takes_the_blame and seen.is_alone and (complaint or _has_failed(seen, status, report)):
        return report._replace(outcome="fail", evidence=one_line(complaint), failed=None)
    if _may_hide_failures(seen) and (not report.is_summed_up or speaks_for_a_part(report)):
        return Report("unknown")
    return report._replace(ran_nothing=False)


def _has_failed(seen: CheckedLine, status: ExitStatus, report: Report) -> bool:
    """Against a green summary, the exit code counts only if neither a `grep` nor a time limit can have set it."""
    if status != "non-zero" or report.outcome == "unknown":
        return status == "non-zero"
    later, result = seen.execution.invocations[seen.places[-1] + 1 :], seen.execution.result
    was_ended = report.is_summed_up and result is not None and result.exit_code in _TIMED_OUT
    return not was_ended and all(one.program == "echo" for one in later)


def _exit_status(seen: CheckedLine) -> ExitStatus:
    execution = seen.execution
    if all(map(execution.decides_exit, seen.places)) and execution.result:
        if execution.ending == "done":
            return "zero"
        if execution.ending == "failed" and execution.result.exit_code:
            return "non-zero"
    if seen.hides_exit or len(seen.places) > MOST_CHECKS:
        return "hidden"
    echoed = {_echoed_status(seen, index) for index in seen.places}
    return "non-zero" if "non-zero" in echoed else "zero" if echoed == {"zero"} else "hidden"


def _echoed_status(seen: CheckedLine, index: int) -> ExitStatus:
    """Agents write `check; echo "exit: $?"` and `check && echo OK || echo FAILED`."""
    pipe = seen.execution.pipe_from(index)
    following = seen.execution.invocations[index + 1 + len(pipe) :][:2]
    if not following or following[0].program != "echo" or seen.execution.invocations[index].conditional:
        return "hidden"
    if not following[0].joint:
        return _printed_code(following[0], _FIRST_OF_PIPE if pipe else _LAST_STATUS, seen.lines)
    printed = [one for one in following if one.program == "echo" and one.joint and _words_of(one) in seen.lines]
    if pipe or len(printed) != 1 or not _words_of(printed[0]):
        return "hidden"
    if printed[0].joint == "||":
        return "non-zero"
    return "zero" if following[0].joint == "&&" else "hidden"


def _printed_code(echo: Invocation, variable: str, lines: list[str]) -> ExitStatus:
    around = re.split(variable, _words_of(echo))
    if len(around) != 2:
        return "hidden"
    pattern = re.compile(r"(\d+)".join(map(re.escape, around)))
    codes = {match[1] for line in lines if (match := pattern.fullmatch(line))}
    return "hidden" if len(codes) != 1 else "zero" if codes == {"0"} else "non-zero"


def without_echoes(execution: Execution, lines: list[str]) -> list[str]:
    """The agent's own `echo OK` is no runner's word."""
    echoes = {_words_of(one) for one in execution.invocations if one.program == "echo"}
    return [line for line in lines if line not in echoes]


def _words_of(echo: Invocation) -> str:
    return " ".join(echo.arguments).strip()


def _said_nothing(seen: CheckedLine) -> bool:
    """A `tail` hides a compiler's or a linter's exit code, but would have let its complaints through."""
    if seen.execution.ending != "done" or seen.hides_exit or not is_silent(without_echoes(seen.execution, seen.lines)):
        return False
    redirects = (redirect for one in seen.execution.invocations for redirect in one.redirects)
    if any(">" in redirect.operator and not redirect.operator.endswith("&") for redirect in redirects):
        return False
    return all(_has_room(one, len(seen.lines)) for one in seen.filters)


def _has_room(piped: Invocation, shown: int) -> bool:
    """Whether a filter cannot have spent all its lines on blank ones and a task runner's banner."""
    if piped.program == "head":
        return _limit(piped) > shown + BLANK_LINES
    return piped.program == "tee" or (piped.program == "tail" and _limit(piped) > 1)


def _may_hide_failures(seen: CheckedLine) -> bool:
    is_cut = any(one.program == "head" and len(seen.lines) + 1 >= _limit(one) for one in seen.filters)
    is_sifted = any(_picks_only_good_news(one, seen.kind) for one in seen.filters)
    return is_cut or is_sifted or seen.execution.ending == "interrupted"


def _picks_only_good_news(piped: Invocation, kind: CheckKind) -> bool:
    if piped.program not in _PICKERS or piped.has("-v", "--invert-match"):
        return False
    bad_news = "fail|result" if kind == "test" else "fail|error"
    return re.search(bad_news, " ".join(piped.arguments), re.IGNORECASE) is None


def _limit(head_or_tail: Invocation) -> int:
    return int("".join(filter(str.isdecimal, "".join(head_or_tail.arguments)))[:9] or "10")
