"""Choosing pages by what the page table says of them."""

from collections.abc import Sequence

from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import MAIN, Page
from cdbsh.image.safe import Image


def select(
    image: Image,
    tool: Sequence[str] | None = None,
    kind: Sequence[str] | None = None,
    thread: Sequence[str] | None = None,
    errors: bool = False,
    sealed: bool = False,
) -> list[Page]:
    """The pages that pass every filter, by matching any one of its values."""
    pages = list(image.pages)
    if tool:
        names = {name for word in tool for name in tool_names(image, word)}
        pages = [page for page in pages if page.tool in names]
    if kind:
        pages = [page for page in pages if page.kind in kind]
    if thread:
        chosen = {thread_named(image, prefix) for prefix in thread}
        pages = [page for page in pages if page.thread in chosen]
    if errors:
        pages = [page for page in pages if page.error or (page.partner is not None and image.pages[page.partner].error)]
    if sealed:
        pages = [page for page in pages if page.number in image.sealed]
    return pages


def tool_names(image: Image, word: str) -> set[str]:
    """The tools that `word` names, in any case, and with or without an MCP server's prefix."""
    word = word.lower()
    return {
        tool for tool in {page.tool for page in image.pages} if word in (tool.lower(), tool.lower().rpartition("__")[2])
    }


def thread_named(image: Image, prefix: str | None) -> str:
    """With no prefix, the main thread."""
    if not prefix:
        return MAIN
    threads = {page.thread for page in image.pages}
    matching = [prefix] if prefix in threads else [thread for thread in threads if thread.startswith(prefix)]
    if len(matching) != 1:
        raise CdbshError(
            f"{'several threads start' if matching else 'no thread starts'} with '{prefix}'; see `info threads`"
        )
    return matching[0]
