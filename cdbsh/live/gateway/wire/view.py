"""One view of a request, whatever its API: its items in order, and the bytes that result from changing some."""

from bisect import bisect_left
from collections import Counter, OrderedDict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from cdbsh.core.errors import CdbshError
from cdbsh.image.records.splice import Edit, spliced
from cdbsh.live.gateway.wire.dialects import WireFormat
from cdbsh.live.gateway.wire.items import ItemReader, WireItem
from cdbsh.live.gateway.wire.places import Changes, Place, Route, changed, edits_in, parsed
from cdbsh.live.gateway.wire.requests import TOOL_LIST, system_items

REMEMBERED_BYTES = 64 << 20

_HISTORY_ELSEWHERE = ("previous_response_id", "conversation", "cachedContent")


class UnreadableError(CdbshError):
    code = "unreadable"


class ReadMessages:
    """The items of the messages that were met lately, wherever in a request they stood."""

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


class _Message(NamedTuple):
    start: int  # in the body
    end: int
    items_before: int  # in the earlier messages


class RequestView:
    """`items` holds the system prompt first, and then the messages. Raises UnreadableError.

    The messages with which it begins just as an `earlier` request did are not parsed again.
    """

    def __init__(
        self, dialect: WireFormat, body: bytes, known: ReadMessages | None = None, earlier: "RequestView | None" = None
    ) -> None:
        self.dialect = dialect
        self.body = body
        self.items: list[WireItem] = []
        self.messages: list[Route] = []  # for each item, the route to its message
        self._known = known or ReadMessages()
        self._listed: list[_Message] = []
        try:
            self._read(earlier if earlier and earlier.dialect is dialect else None)
        except RecursionError:
            raise UnreadableError("the request is nested too deeply") from None
        except UnicodeDecodeError:
            raise UnreadableError("the request is not UTF-8") from None
        except ValueError as error:
            raise UnreadableError(f"the request is not JSON as this API has it: {error}") from None

    def _read(self, earlier: "RequestView | None") -> None:
        shared = earlier.shared_with(self.body) if earlier else []
        # The shared messages are left out, but for the last, of which only the start is sure to be the same.
        gap_start, gap_end = (shared[0].start, shared[-1].start) if shared else (0, 0)
        wrapper = self._open(self.body[:gap_start] + self.body[gap_end:])
        for name in self.dialect.system:
            if name in self._members:
                self._add((*wrapper, name), system_items, self._members[name])
        self.opening = len(self.items)  # how many items stand apart from the messages
        if earlier and shared:
            same = slice(earlier.opening, earlier.opening + shared[-1].items_before)
            self.items += earlier.items[same]
            self.messages += earlier.messages[same]
            self._listed = shared[:-1]
        self._list_route: Route = (*wrapper, self.dialect.messages)
        messages, gap = self._members.get(self.dialect.messages), gap_end - gap_start
        if messages and messages.is_array:
            for index, place in enumerate(messages.children.values(), len(self._listed)):
                before = len(self.items) - self.opening
                self._listed.append(_Message(start=place.start + gap, end=place.end + gap, items_before=before))
                self._add((*self._list_route, index), self.dialect.read, place)
        elif messages:
            self._add(self._list_route, self.dialect.read, messages)

    def shared_with(self, body: bytes) -> list[_Message]:
        """Those of its messages up to whose start another body is the same."""
        own = memoryview(self.body)
        count = bisect_left(self._listed, True, key=lambda message: not body.startswith(own[: message.start]))
        return self._listed[:count]

    def _open(self, document: bytes) -> Route:
        """Finds the request's members, and gives the route to the object that holds the conversation."""
        root = Place.whole(document)
        if root.is_array:
            raise ValueError("it is not an object")
        wrapper = tuple(name for name in self.dialect.wrappers if name in root.children)
        if len(wrapper) + (self.dialect.messages in root.children) > 1:
            raise ValueError("it holds two conversations")
        self._outer_members = root.children
        self._members = root.children[wrapper[0]].children if wrapper else root.children
        return wrapper

    def _add(self, route: Route, read: ItemReader, message: Place) -> None:
        items = self._known.items(read, message.data)
        self.items += items
        self.messages += [route] * len(items)

    def member(self, name: str) -> bytes:
        """A member of the request, such as "tools", as it is spelled. Empty if there is none."""
        place = self._members.get(name) or self._outer_members.get(name)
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
        return changed(Place.whole(self.body), changes) if dropped else self._with_texts(changes)

    def _with_texts(self, changes: Changes) -> bytes:
        """Looks into no message but those that change."""
        depth = len(self._list_route)
        by_message: dict[int, dict[Route, str | None]] = {}
        for route, text in changes.items():
            if not self._listed or route[:depth] != self._list_route:  # such as in the system prompt
                return changed(Place.whole(self.body), changes)
            by_message.setdefault(int(route[depth]), {})[route[depth + 1 :]] = text
        edits: list[Edit] = []
        for index, some in by_message.items():
            start, end, _ = self._listed[index]
            edits += edits_in(Place(self.body, start, start, end), some) or []
        return spliced(self.body, sorted(edits)) if edits else self.body

    def of(self, body: bytes) -> "RequestView":
        """The view of a body that `edited` gave."""
        return self if body is self.body else RequestView(self.dialect, body, self._known, self)
