"""Usage. Newer versions record each request's; older ones only each response's output, and totals on shutting down."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from cdbsh.core.events import Usage
from cdbsh.readers.common.content import count
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.sources.source import Record
from cdbsh.text.members import member

_TOKENS = ("inputTokens", "outputTokens", "cacheReadTokens", "cacheWriteTokens")  # the first includes the last two


class CopilotLedger:
    def __init__(self, maker: EntryMaker) -> None:
        self.maker = maker
        self.itemised = False  # whether requests have records of their own
        self.totalled = False
        self.counted: defaultdict[str, Counter[str]] = defaultdict(Counter)  # by model, of what the totals cover
        self.counted_earlier: dict[str, Counter[str]] = {}  # as of the last totals
        self.totals_since: Any = None
        self.unnamed: list[Usage] = []  # responses that did not name their model

    @property
    def caveat(self) -> str:
        if self.itemised:
            return ""
        if self.totalled:
            return "This version of Copilot CLI records input tokens only as totals, and not for each response."
        return "This version of Copilot CLI records input tokens only on shutting down, and this file has none."

    def request(self, used: Record) -> Iterator[Usage]:
        self.itemised = True
        self._count(used.get("model"), used)
        return self._usage(self.maker.id, used.get("model"), used, aside=False)

    def response(self, message: Record) -> Iterator[Usage]:
        if self.itemised:
            return
        used = {"outputTokens": message.get("outputTokens")}
        self._count(message.get("model"), used)
        for usage in self._usage(self.maker.id, message.get("model"), used, aside=False):
            if not usage.model:
                self.unnamed.append(usage)
            yield usage

    def summary(self, used: Any) -> Iterable[Usage]:
        """Where it is not clear that the totals leave it out, it is left to them."""
        return self._usage(self.maker.id, member(used, "model"), used or {}, aside=True) if self.itemised else ()

    def totals(self, shutdown: Record) -> Iterator[Usage]:
        """What the totals hold beyond what is counted already."""
        if shutdown.get("sessionStartTime") != self.totals_since:  # they started again when the session was resumed
            for model, earlier in self.counted_earlier.items():
                self.counted[model] -= earlier
        models = shutdown.get("modelMetrics") or {}
        for model, metrics in models.items():
            total = Counter({name: count(member(metrics, "usage", name)) for name in _TOKENS})
            unnamed = self.counted[""] & (total - self.counted[model])  # as much of theirs as this total can hold
            self.counted[""] -= unnamed
            self.counted[model] += unnamed
            rest = total - self.counted[model]
            self.counted[model] += rest
            self.totalled |= bool(total["inputTokens"])
            yield from self._usage(f"{self.maker.id} {model}", model, dict(rest), aside=True)
            if len(models) == 1:
                yield from (usage._replace(model=model) for usage in self.unnamed)
        self.unnamed = []
        self.totals_since = shutdown.get("sessionStartTime")
        self.counted_earlier = {model: counted.copy() for model, counted in self.counted.items()}

    def _count(self, model: str | None, used: Record) -> None:
        self.counted[model or ""].update({name: count(used.get(name)) for name in _TOKENS})

    def _usage(self, turn_id: str, model: str | None, used: Record, aside: bool) -> Iterator[Usage]:
        return self.maker.usage(
            turn_id,
            model,
            *map(used.get, _TOKENS),
            with_cached=True,
            cache_seconds=count(used.get("cacheTtlSeconds")),
            response_id=used.get("apiCallId"),
            aside=aside,
        )
