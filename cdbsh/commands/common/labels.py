"""What a step is called in a list, where there is room for half a line."""

from collections.abc import Callable

from cdbsh.analysis.shell.labels import label
from cdbsh.analysis.steps import command_of
from cdbsh.commands.common.rows import Row, as_it_ran
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Styled

SHORT_COMMAND = 48  # characters: a plain one that is no longer is shown as it is

_COMPOUND = ("&&", ";", "|", "<<", "$(")

Labeller = Callable[[Row], Styled]


def plain_label(about: Row) -> Styled:
    return about.description


def command_label(image: Image, about: Row) -> Styled:
    """For a long or compound command, the part of it that matters."""
    call = image.call_of(image.pages[about.page])
    if call.action != "run":
        return about.description
    command = None if _is_plain(call) else command_of(image, call)
    if command:
        return Styled(as_it_ran(image, call, label(command)))
    return about.description._replace(text=about.description.text.removesuffix(" 2>&1"))


def step_label(image: Image, about: Row) -> Styled:
    """Likewise, but such a command goes by the call's own description if it has one, and a prompt stands out."""
    call = image.call_of(image.pages[about.page])
    if about.kind == "prompt" and about.label:
        return Styled(about.label, "prompt")
    if call.action == "run" and call.description and not _is_plain(call):
        return Styled(call.description)
    return command_label(image, about)


def _is_plain(call: Page) -> bool:
    return len(call.label) <= SHORT_COMMAND and not any(mark in call.label for mark in _COMPOUND)
