"""`info frame`: where the current page stands."""

from collections.abc import Iterator
from typing import NamedTuple

from cdbsh.analysis.context.window import Window
from cdbsh.analysis.subagents import spawning_call
from cdbsh.commands.common.rows import Row, row
from cdbsh.commands.moving.position import along_thread
from cdbsh.core.pages import Turn
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import command
from cdbsh.framework.params import CurrentPage
from cdbsh.render.blocks import Block, Grid, Line, cite, clipped, clipped_line, dim, left


class FrameInfo(NamedTuple):
    about: Row
    prompt: Row | None  # the one in force
    started_by: Row | None  # the call that started its subagent
    turn: Turn | None  # that wrote it, or first saw it
    left_view_at: int | None

    def show(self) -> Iterator[Block]:
        yield clipped_line(self.about.header)
        facts: dict[str, Line] = {"about": self.about.description}
        for name, cause in (("prompt", self.prompt), ("started by", self.started_by)):
            if cause:
                facts[name] = [cite(cause.page), "  ", cause.description]
        if self.turn:
            facts["turn"] = (
                f"{self.turn.model} read {self.turn.window:,} tokens, and wrote {self.turn.output:,}".strip()
            )
        if self.about.unseen:
            facts["in view"] = "never"
        else:
            facts["in view"] = "to the end" if self.left_view_at is None else ["until page ", cite(self.left_view_at)]
        yield Grid((left(), clipped()), [(dim(name), fact) for name, fact in facts.items()])


@command("info frame", name="info frame")
def info_frame(debugger: Debugger, page: CurrentPage = None) -> FrameInfo:
    """Say where a page stands: its prompt, its turn, and for how long the model had it in view."""
    image, here = debugger.image, debugger.page(page)
    window = image.analysis(Window)
    prompt = next((other for other in along_thread(debugger, here, forward=False) if other.kind == "prompt"), None)
    spawn, left_at = spawning_call(image, here.thread), window.left_at[here.number]
    return FrameInfo(
        about=row(image, here),
        prompt=row(image, prompt) if prompt and here.kind != "prompt" else None,
        started_by=row(image, spawn) if spawn else None,
        turn=window.turn_at(here),
        left_view_at=left_at if left_at < len(image.pages) else None,
    )
