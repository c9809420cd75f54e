"""One view of a request, whatever its API: its items in order, and the bytes that result from changing some."""

from collections import Counter, OrderedDict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from cdbsh.core.errors import CdbshError
from cdbsh.live.gateway.wire.dialects import Dialect
from cdbsh.live.gateway.wire.items import ItemReader, WireItem
from cdbsh.live.gateway.wire.places import Place, Route, changed, parsed
from cdbsh.live.gateway.wire.requests import TOOL_LIST, system_items

REMEMBERED_BYTES = 64 << 20


class UnreadableError(CdbshError):
    code = "unreadable"


class ReadMessages:
    """The items of the messages that were met lately. Each request repeats nearly all of the one before."""

    def __init__(self) -> None:
        self._items: OrderedDict[tuple[ItemReader, bytes], tuple[WireItem, ...]] = OrderedDict()
        self._size = 0

    def items(self, read: ItemReader, message: bytes) -> tuple[WireItem, ...]:
        if (found := self._items.get((read, message))) is None:
            found = self._items[read, message] = tuple(read(parsed(message)))
            self._size += len(message)
            while self._size > REMEMBERED_BYTES:
                (_, oldest), _ = self._items.popitem(last=False)
                self._size -= len(oldest)
        return found


class RequestView:
    """`items` holds the system prompt first, and then the messages. Raises UnreadableError."""

    def __init__(self, dialect: Dialect, body: bytes, known: ReadMessages | None = None) -> None:
        self.dialect = dialect
        self.body = body
        self.items: list[WireItem] = []
        self.messages: list[Route] = []  # for each item, the route to its message
        self._known = known or ReadMessages()
        self._root = self._request = Place.whole(body)
        try:
            self._read()
        except RecursionError:
            raise UnreadableError("the request is nested too deeply") from None
        except UnicodeDecodeError:
            raise UnreadableError("the request is not UTF-8") from None
        except ValueError as error:
            raise UnreadableError(f"the request is not JSON as this API has it: {error}") from None

    def _read(self) -> None:
        if self._root.is_array:
            raise ValueError("it is not an object")
        wrapper = tuple(name for name in self.dialect.wrappers if name in self._root.children)[:1]
        if wrapper and self.dialect.messages in self._root.children:
            raise ValueError("it holds two conversations")
        self._request = self._root.children[wrapper[0]] if wrapper else self._root
        members = self._request.children
        for name in self.dialect.system:
            if name in members:
                self._add((*wrapper, name), system_items, members[name])
        self.opening = len(self.items)  # how many items stand apart from the messages
        route, messages = (*wrapper, self.dialect.messages), members.get(self.dialect.messages)
        if messages and messages.is_array:
            for index, message in messages.children.items():
                self._add((*route, index), self.dialect.read, message)
        elif messages:
            self._add(route, self.dialect.read, messages)

    def _add(self, route: Route, read: ItemReader, message: Place) -> None:
        items = self._known.items(read, message.data)
        self.items += items
        self.messages += [route] * len(items)

    def member(self, name: str) -> bytes:
        """A member of the request, such as "tools", as it is spelled. Empty if there is none."""
        place = self._request.children.get(name) or self._root.children.get(name)
        return place.data if place else b""

    def word(self, name: str) -> str:
        """A member that is a string, such as "model"."""
        spelled = self.member(name)
        return str(parsed(spelled)) if spelled.startswith(b'"') else ""

    @property
    def offers_tools(self) -> bool:
        return self.member("tools") not in (b"", b"[]", b"null") or any(item.tool == TOOL_LIST for item in self.items)

    @cached_property
    def is_whole(self) -> bool:
        """Whether it holds all of its history, and leaves none with the provider."""
        return all(self.member(name) in (b"", b"null") for name in _HISTORY_ELSEWHERE)

    def edited(self, texts: Mapping[int, Sequence[str]], dropped: Collection[int] = ()) -> bytes:
        """The body in which some items, by index, have a new value for each of their texts, and others are gone.

        A message goes with the last of its items. All other bytes stay as they are.
        """
        changes: dict[Route, str | None] = {}
        for index, values in texts.items():
            block = (*self.messages[index], *self.items[index].route)
            for text, value in zip(self.items[index].texts, values, strict=True):
                if value != text.value:
                    changes[(*block, *text.route)] = value
        if dropped:
            held, lost = Counter(self.messages), Counter(self.messages[index] for index in set(dropped))
            for index in dropped:
                message = self.messages[index]
                changes[message if lost[message] == held[message] else (*message, *self.items[index].route)] = None
        return changed(self._root, changes)

    def of(self, body: bytes) -> "RequestView":
        """The view of a body that `edited` gave."""
        return self if body is self.body else RequestView(self.dialect, body, self._known)


_HISTORY_ELSEWHERE = ("previous_response_id", "conversation", "cachedContent")
