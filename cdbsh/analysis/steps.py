"""A step is a call with its result, or a page that stands alone."""

import re
from collections.abc import Hashable

from cdbsh.analysis.printed import untagged, unwrapped
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.text.display import LABEL_LENGTH, one_line
from cdbsh.text.encoding import decode

SEALED = "[sealed]"
NEVER_RAN = ("rejected", "blocked")  # flags of a result
STOPPED = ("rejected", "interrupted")  # by the person
MODEL_KINDS = ("reply", "thinking", "call")
_ASKING_TOOLS = r"(?i)ask_?user|request_user_input|^question$"


def result_of(image: Image, page: Page) -> Page | None:
    return image.pages[page.partner] if page.kind == "call" and page.partner is not None else None


def step_end(image: Image, page: Page) -> int:
    """The page by which this one has had its effect."""
    return (result_of(image, page) or page).number


def succeeded(image: Image, call: Page) -> bool:
    result = result_of(image, call)
    return result is not None and not result.error


def is_step(page: Page) -> bool:
    """Whether a person who follows the conversation would stop here."""
    if page.kind == "note":
        return page.error or not (page.unseen or page.tool == "hook")
    return not is_blank(page) and (page.kind != "result" or page.partner is None)


def is_blank(page: Page) -> bool:
    """Whether it is a reply of white space alone."""
    return page.kind == "reply" and page.size < 8 and not page.label


def is_answer_to_the_agent(page: Page) -> bool:
    """Whether it is the person's answer to a question that the agent put through a tool."""
    return page.kind == "result" and not page.error and re.search(_ASKING_TOOLS, page.tool) is not None


def aim(call: Page) -> Hashable:
    """Equal for two calls that try the same thing: the same command, or the same action on the same files."""
    if call.paths:
        return call.action, call.paths
    return call.tool, call.label if call.action and 0 < len(call.label) < LABEL_LENGTH else call.digest


def open_text(image: Image, page: Page) -> str | None:
    """A page's text without its preamble, or the JSON or tags around a command's output. None if it is sealed."""
    body = image.open_body(page)
    if body is None:
        return None
    text = decode(body)[len(body[: page.preamble].decode(errors="ignore")) :]
    if page.preamble:
        return unwrapped(text)
    return untagged(text) if (page.kind, page.action) == ("result", "run") else text


def gist(image: Image, page: Page) -> str:
    """The start of a page's text, on one line."""
    text = open_text(image, page)
    return SEALED if text is None else one_line(text)


def command_of(image: Image, call: Page) -> str | None:
    """A call's whole shell command. None if it is sealed, or was not recorded."""
    try:
        return image.command(call)
    except SealedError:
        return None
