"""What a request's cache marks protect."""

from collections.abc import Iterable

from cdbsh.rewrite.json.messages import Value, history_in, values
from cdbsh.rewrite.json.nodes import Node


def protected(lines: Iterable[bytes]) -> list[Value]:
    """Of each request in a file: what comes before its first cache mark, and every marked block."""
    kept: list[Value] = []
    loose: list[Value] = []
    for value in values(lines):
        if (history := history_in(value.node)) is None:
            loose.append(value)
            continue
        request = history.parent or history
        # The cache reads the tools, the system prompt and then the messages, in whatever order the file has them.
        opening = [part for key in (b"tools", b"system") if (part := request.member(key))]
        blocks = [block for part in opening for block in part.children or [part]]
        kept += _through_first_mark(list(map(value.at, [*blocks, *history.children])), _is_marked(request))
    return kept + _through_first_mark(loose, False)


def _through_first_mark(parts: list[Value], marked_at_end: bool) -> list[Value]:
    blocks = [part.at(block) for part in parts for block in _blocks(part.node)]
    marked = [index for index, block in enumerate(blocks) if any(map(_is_marked, _markable(block.node)))]
    marked += [len(blocks) - 1] if marked_at_end and blocks else []
    return [*blocks[: marked[0]], *(blocks[index] for index in marked)] if marked else []


def _blocks(part: Node) -> list[Node]:
    content = part.member(b"content")
    return content.children if content and content.children and not _is_marked(part) else [part]


def _markable(block: Node) -> list[Node]:
    """A result's own blocks can be marked too."""
    content = block.member(b"content")
    return [block, *(content.children if content else ())]


def _is_marked(node: Node) -> bool:
    mark = node.member(b"cache_control")
    return mark is not None and mark.form == "object"
