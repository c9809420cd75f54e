"""The things that a request shows the model, whatever its API."""

import hashlib
import json
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Literal, NamedTuple

from cdbsh.live.gateway.wire.places import Route
from cdbsh.readers.common import voices

Role = Literal["system", "user", "assistant", "tool"]
# As for pages. A "note" is what the harness put in, and "other" a picture or a block that we do not know.
ItemKind = Literal["system", "prompt", "note", "reply", "thinking", "call", "result", "other"]

DIGEST_BYTES = 16
_TEXT_NAMES = frozenset({"text", "content", "output", "stdout", "stderr", "title", "context"})


class WireText(NamedTuple):
    route: Route  # from its item's block
    value: str


class WireItem(NamedTuple):
    """One block of a message, or a whole message where the API has no blocks."""

    role: Role
    kind: ItemKind
    route: Route  # of its block, from its message
    texts: tuple[WireText, ...]  # the strings that can be replaced
    size: int  # of its block, as compact JSON
    digest: bytes  # of its block, without any cache mark. It is not keyed, so it must never be written down
    call_id: str = ""
    tool: str = ""
    error: bool = False
    is_from_outside: bool = False  # a note that holds a file, or the output of a command or of a subagent

    @property
    def text(self) -> str:
        return "\n".join(text.value for text in self.texts)


def item(
    role: Role,
    kind: ItemKind,
    route: Route,
    block: Any,
    texts: Iterable[WireText] = (),
    *,
    call_id: object = None,
    tool: object = None,
    error: bool = False,
) -> WireItem:
    spelling = json.dumps(unmarked(block), ensure_ascii=False, separators=(",", ":")).encode(errors="surrogatepass")
    return WireItem(
        role=role,
        kind=kind,
        route=route,
        texts=tuple(texts),
        size=len(spelling),
        digest=hashlib.sha256(f"{role} ".encode() + spelling).digest()[:DIGEST_BYTES],
        call_id=str(call_id or ""),
        tool=str(tool or ""),
        error=error,
    )


def unmarked(block: Any) -> Any:
    """A cache mark moves each turn, and the text that loses it may turn from a block into a string."""
    if isinstance(block, str):
        return {"text": block}
    if isinstance(block, dict) and block.get("type") == "text":
        return {"text": block.get("text")}
    if isinstance(block, dict):
        return {name: value for name, value in block.items() if name != "cache_control"}
    return block


def said(role: Role, route: Route, block: Any) -> WireItem:
    """A block that is no call, result or thinking."""
    texts = tuple(readable(block))
    if role != "assistant" and any(voices.is_from_outside(text.value) for text in texts):
        return item(role, "note", route, block, texts)._replace(is_from_outside=True)
    if role == "system":
        return item(role, "system", route, block, texts)
    if not (isinstance(block, str) or (isinstance(block, dict) and isinstance(block.get("text"), str))):
        return item(role, "other", route, block, texts)
    if role == "assistant":
        return item(role, "reply", route, block, texts)
    return item(role, "note" if voices.opens_as_harness(texts[0].value) else "prompt", route, block, texts)


def blocks(holder: dict[str, Any], name: str) -> Iterator[tuple[Route, Any]]:
    """The blocks under a name, where a lone value may stand for a list of one."""
    content = holder.get(name)
    if isinstance(content, list):
        yield from (((name, index), block) for index, block in enumerate(content))
    elif content is not None:
        yield (name,), content


def role_named(name: object) -> Role:
    """A role that we do not know counts as the user's, so that it is screened."""
    if name in ("system", "developer"):
        return "system"
    return "assistant" if name in ("assistant", "model") else "user"


def readable(value: Any, route: Route = ()) -> Iterator[WireText]:
    """The strings that a model reads as text, in a block of any type: no ids, addresses or encoded pictures."""
    if isinstance(value, str):
        yield WireText(route, value)
    elif isinstance(value, list):
        for index, inner in enumerate(value):
            yield from readable(inner, (*route, index))
    elif isinstance(value, dict):
        for name, inner in value.items():
            is_text = name in _TEXT_NAMES or (name == "data" and value.get("type") == "text")
            if is_text or isinstance(inner, dict):
                yield from readable(inner, (*route, name))


def strings(value: Any, route: Route) -> Iterator[WireText]:
    """Every string in a value whose shape is a tool's own."""
    if isinstance(value, str):
        yield WireText(route, value)
    elif isinstance(value, list | dict):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from strings(inner, (*route, step))


ItemReader = Callable[[Any], Iterator[WireItem]]
