"""What a step is called in a list, where there is room for half a line."""

from collections.abc import Callable

from cdbsh.analysis.shell.labels import label
from cdbsh.analysis.steps import command_of
from cdbsh.commands.common.rows import Row, relative
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Styled

SHORT_COMMAND = 40  # characters: a plain one that is no longer is shown as it is

_COMPOUND = ("&&", ";", "|", "<<", "$(")

Labeller = Callable[[Row], Styled]


def plain_label(about: Row) -> Styled:
    return about.description


def command_label(image: Image, about: Row) -> Styled:
    """For a long or compound command, the part of it that matters."""
    call = image.call_of(image.pages[about.page])
    is_plain = len(call.label) <= SHORT_COMMAND and not _looks_compound(call) and "2>" not in call.label
    command = None if call.action != "run" or is_plain else command_of(image, call)
    return Styled(relative(image, label(command))) if command else about.description


def step_label(image: Image, about: Row) -> Styled:
    """Likewise, but a compound command goes by the call's own description if it has one, and a prompt stands out."""
    call = image.call_of(image.pages[about.page])
    if about.kind == "prompt" and about.label:
        return Styled(about.label, "prompt")
    if call.action == "run" and call.description and (_looks_compound(call) or _has_lines(image, call)):
        return Styled(call.description)
    return command_label(image, about)


def _looks_compound(call: Page) -> bool:
    return any(mark in call.label for mark in _COMPOUND)


def _has_lines(image: Image, call: Page) -> bool:
    """A label does not show them."""
    return len(call.label) > SHORT_COMMAND and "\n" in (command_of(image, call) or "")
