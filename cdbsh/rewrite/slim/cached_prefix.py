"""What a request's cache marks protect."""

from collections.abc import Iterable, Iterator, Sequence

from cdbsh.image.records.nodes import Node
from cdbsh.rewrite.slim.messages import Value, history_in, values


def protected(lines: Iterable[bytes]) -> list[Value]:
    """Of each request in a file: what comes before its first cache mark, and every marked block."""
    return [
        block for blocks, marked in _marked(lines) for block in (*blocks[: marked[0]], *(blocks[at] for at in marked))
    ]


def cached(lines: Iterable[bytes]) -> list[Value]:
    """Of each request: all through its last cache mark, which is the one that covers the conversation."""
    return [block for blocks, marked in _marked(lines) for block in blocks[: marked[-1] + 1]]


def _marked(lines: Iterable[bytes]) -> Iterator[tuple[list[Value], list[int]]]:
    """The blocks of each request that has marks, and which of them are marked."""
    loose: list[Value] = []
    for value in values(lines):
        value.record.place_leaves()  # a system prompt may be a string
        if (history := history_in(value.node)) is None:
            loose.append(value)
            continue
        request = history.parent or history
        # The cache reads the tools, the system prompt and then the messages, in whatever order the file has them.
        opening = [part for key in (b"tools", b"system") if (part := request.member(key))]
        blocks = [block for part in opening for block in part.children or [part]]
        yield from _with_marks(list(map(value.at, [*blocks, *history.children])), _is_marked(request))
    yield from _with_marks(loose, False)


def _with_marks(parts: list[Value], marked_at_end: bool) -> Iterator[tuple[list[Value], list[int]]]:
    blocks = [part.at(block) for part in parts for block in _blocks(part.node)]
    marked = [index for index, block in enumerate(blocks) if any(map(_is_marked, _markable(block.node)))]
    marked += [len(blocks) - 1] if marked_at_end and blocks else []
    if marked:
        yield blocks, marked


def _blocks(part: Node) -> Sequence[Node]:
    content = part.member(b"content")
    return content.children if content and content.children and not _is_marked(part) else [part]


def _markable(block: Node) -> list[Node]:
    """A result's own blocks can be marked too."""
    content = block.member(b"content")
    return [block, *(content.children if content else ())]


def _is_marked(node: Node) -> bool:
    mark = node.member(b"cache_control")
    return mark is not None and mark.form == "object"
