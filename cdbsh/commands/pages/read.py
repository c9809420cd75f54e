"""`read`: the conversation, in full."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.activity import Activities, Activity
from cdbsh.analysis.conversation import Stretch, conversation
from cdbsh.analysis.selection import thread_named
from cdbsh.analysis.steps import open_text
from cdbsh.commands.common.labels import step_label
from cdbsh.commands.common.rows import Row, row
from cdbsh.core.pages import MAIN
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import OneThread, PageRange
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Block, Prose, Styled, clipped_line, dim
from cdbsh.text.display import strip_ansi
from cdbsh.text.wording import MINUTE, clock


class Utterance(NamedTuple):
    about: Row
    text: str | None  # None if it is withheld

    def show(self) -> Iterator[Block]:
        about = self.about
        flags = [part for flag in about.flags for part in (" ", flag)]
        if about.kind == "note":
            yield clipped_line([Styled(f"#{about.page} ", "page"), Styled(about.description.text, "warning"), *flags])
            return
        speaker = Styled("prompt", "prompt") if about.kind == "prompt" else Styled(about.kind, "heading")
        yield [Styled(f"#{about.page} ", "page"), speaker, dim(f"  {clock(about.time, MINUTE)}"), *flags]
        if self.text is None:
            yield Styled(f"[{about.seal}]", "sealed")
        elif about.kind == "summary":
            yield dim(f"The context was compacted here. `x {about.page}` shows the summary.")
        else:
            yield Prose(strip_ansi(self.text))


class Fold(NamedTuple):
    first_page: int
    last_page: int
    activity: Activity
    label: str  # of its call, if it has only one

    def show(self) -> Iterator[Block]:
        has_failures = self.activity.tests_failed or self.activity.other_errors or self.activity.stopped
        pages = self.first_page if self.first_page == self.last_page else f"{self.first_page}-{self.last_page}"
        line: list[str | Styled] = [
            Styled(f"#{pages} ", "page"),
            Styled(str(self.activity), "warning" if has_failures else "dim"),
        ]
        yield clipped_line([*line, dim(f": {self.label}")]) if self.label else line


class ReadPages(NamedTuple):
    parts: list[Utterance | Fold]

    def show(self) -> Iterator[Block]:
        if not self.parts:
            yield "Nothing was said or done there. `bt` lists every page."
        for index, part in enumerate(self.parts):
            if index:
                yield ""
            yield from part.show()


@command("read 0-20", mcp=True)
def read(debugger: Debugger, pages: PageRange = None, *, thread: OneThread = None) -> ReadPages:
    """Read the conversation, with each run of tool calls folded to a line.

    Prompts and replies are shown in full. `bt FROM-TO` unfolds a run, and `outline` gives the pages of each prompt.
    """
    image = debugger.image
    chosen = image.pages[pages or slice(None)]
    name = thread_named(image, thread)
    if not thread and chosen and all(page.thread != MAIN for page in chosen):
        name = chosen[0].thread
    return ReadPages(
        [_part(image, stretch) for stretch in conversation(page for page in chosen if page.thread == name)]
    )


def _part(image: Image, stretch: Stretch) -> Utterance | Fold:
    first, last = stretch.pages[0], stretch.pages[-1]
    if not stretch.is_said:
        activity = image.analysis(Activities).of(stretch.pages)
        label = step_label(image, row(image, first)).text if activity.calls == 1 and first.label else ""
        return Fold(first_page=first.number, last_page=last.number, activity=activity, label=label)
    return Utterance(row(image, first), open_text(image, first))
