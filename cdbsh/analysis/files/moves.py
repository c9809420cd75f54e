"""What files held when they were moved away."""

from collections.abc import Callable, Iterator

MOST_MOVES = 8  # that a file's content is followed back through

Departure = tuple[int, str | None]  # the call that took a file away, and its text then, if that is known


class MovedTexts:
    """Each file is replayed once, and only as far as it is asked for, however often it was moved."""

    def __init__(self, departures_of: Callable[[str], Iterator[Departure]]) -> None:
        self._departures_of = departures_of
        self._replays: dict[str, Iterator[Departure]] = {}
        self._texts: dict[tuple[int, str], str | None] = {}
        self._waiting: set[str] = set()  # the files whose replay waits for another's

    def text(self, call: int, path: str) -> str | None:
        can_replay = path not in self._waiting and len(self._waiting) < MOST_MOVES
        if (call, path) not in self._texts and can_replay:
            self._waiting.add(path)
            for departed_at, text in self._replays.setdefault(path, self._departures_of(path)):
                self._texts[departed_at, path] = text
                if departed_at == call:
                    break
            self._waiting.remove(path)
        return self._texts.get((call, path))
