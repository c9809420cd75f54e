"""What a step is called in a list, where there is room for half a line."""

from collections.abc import Callable

from cdbsh.analysis.shell.labels import label
from cdbsh.analysis.steps import command_of
from cdbsh.commands.common.rows import Row, relative
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Styled

_COMPOUND = ("&&", ";", "|", "<<", "$(")


Labeller = Callable[[Row], Styled]


def plain_label(about: Row) -> Styled:
    return about.description


def step_label(image: Image, about: Row) -> Styled:
    """For a compound command: the call's own description, or else the part of it that matters."""
    call = image.call_of(image.pages[about.page])
    if about.kind == "prompt" and about.label:
        return Styled(about.label, "prompt")
    if call.action != "run" or not any(mark in call.label for mark in _COMPOUND):
        return about.description
    if call.description:
        return Styled(call.description)
    command = command_of(image, call)
    return Styled(relative(image, label(command))) if command else about.description
