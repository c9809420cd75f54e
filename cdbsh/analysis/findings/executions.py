"""The shell commands that a session ran, each with how it ended."""

from itertools import takewhile
from typing import Literal, NamedTuple

from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.values import Invocation
from cdbsh.analysis.steps import NEVER_RAN, SEALED, command_of, open_text, result_of
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image

CommandEnding = Literal["done", "failed", "rejected", "blocked", "interrupted", "unknown"]

HEAD_CHARACTERS = 50_000
TAIL_CHARACTERS = 150_000


class Execution(NamedTuple):
    call: Page
    command: str
    outputs: list[Page]  # its result, those of the calls that polled it, and any full text that was kept aside

    @property
    def invocations(self) -> tuple[Invocation, ...]:
        return parse(self.command).invocations

    @property
    def result(self) -> Page | None:
        return next((page for page in reversed(self.outputs) if page.kind == "result"), None)

    @property
    def ending(self) -> CommandEnding:
        """Of the whole line. One that went on in the background has no exit code, and is unknown."""
        ending = ending_of(self.result)
        return "unknown" if ending == "done" and self.result and self.result.exit_code is None else ending

    @property
    def never_ran(self) -> bool:
        return self.ending in NEVER_RAN

    def pipe_from(self, index: int) -> list[Invocation]:
        """Those through which an invocation's output is piped."""
        programs = (one for one in self.invocations[index + 1 :] if one.program)  # and not a group's redirections
        return list(takewhile(lambda one: one.joint == "|", programs))

    def decides_exit(self, index: int) -> bool:
        """Whether the line would have failed if this invocation had: nothing but `&&` comes after it."""
        found = self.invocations
        has_pipefail = any(one.program == "set" and "pipefail" in one.arguments for one in found[:index])
        joints = [one.joint for one in found[index + 1 :] if one.feeds is None and one.program]
        if found[index].hides_exit or (joints[:1] == ["|"] and not has_pipefail):
            return False
        return not found[index].conditional and all(joint in ("&&", "|") for joint in joints)


def ending_of(result: Page | None) -> CommandEnding:
    if result is None:
        return "unknown"
    if result.flag in ("rejected", "blocked", "interrupted"):
        return result.flag
    return "failed" if result.error or result.exit_code else "done"


def executions(image: Image) -> list[Execution]:
    """In order, but for those whose command is sealed."""
    found = []
    by_command: dict[tuple[str, bytes], Execution] = {}
    by_call: dict[str, Execution] = {}
    for page in image.pages:
        if page.kind == "note" and page.unseen and page.call_id and page.call_id in by_call:
            by_call[page.call_id].outputs.append(page)
        elif page.kind == "call" and page.command:
            execution = by_command.get((page.thread, page.command)) if page.flag == "poll" else None
            if execution is None and (command := command_of(image, page)):
                execution = by_command[page.thread, page.command] = Execution(page, command, [])
                found.append(execution)
            if execution and (result := result_of(image, page)):
                execution.outputs.append(result)
                by_call[page.call_id] = execution
    return found


def output_of(image: Image, execution: Execution) -> str:
    """All that it printed, or the two ends of that if it is very long."""
    is_kept_whole = any(page.kind == "note" for page in execution.outputs)
    pages = [page for page in execution.outputs if page.kind == "note" or not is_kept_whole]
    texts = (open_text(image, page) for page in pages)
    text = "\n".join(dict.fromkeys(SEALED if text is None else text for text in texts))
    is_long = len(text) > HEAD_CHARACTERS + TAIL_CHARACTERS
    return f"{text[:HEAD_CHARACTERS]}\n{text[-TAIL_CHARACTERS:]}" if is_long else text
