"""The sums of the links that one gateway has added to its ledgers: for `/metrics`, and for the closing line."""

from collections import Counter as Tally
from dataclasses import dataclass, field

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, disable_created_metrics, generate_latest

from cdbsh.core.verdict import MASK
from cdbsh.live.gateway.records.ledger import LedgerLink
from cdbsh.text.wording import counted, dollars, rounded

_DELAYS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.5, 2.5)
_TOKEN_KINDS = ("input", "output", "cache_read", "cache_write")


@dataclass
class RunSummary:
    requests: int = 0
    refused: int = 0
    masked: int = 0
    withheld: int = 0
    calls_with_masks: int = 0
    cuts: int = 0
    tokens: dict[str, int] = field(default_factory=lambda: dict.fromkeys(_TOKEN_KINDS, 0))
    usd: float | None = None
    unpriced_turns: int = 0  # with no price for the model, or no usage in the response
    misses: Tally[str] = field(default_factory=Tally)
    unrecorded: int = 0  # links that could not be written to their ledger

    def __str__(self) -> str:
        if not self.requests:
            return "no conversation came through the gateway, so nothing was screened."
        done = [f"{counted(self.masked, 'credential')} masked", f"{counted(self.withheld, 'result')} withheld"]
        if self.refused:
            done.append(f"{counted(self.refused, 'request')} refused")
        if self.cuts:
            done.append(counted(self.cuts, "cut"))
        parts = [", ".join(done), self._cost()]
        if self.misses:
            parts.append(f"cache misses: {', '.join(f'{count} {cause}' for cause, count in self.misses.most_common())}")
        if self.calls_with_masks:
            parts.append(f"{counted(self.calls_with_masks, 'call')} held {MASK}: check that no file got it")
        if self.unrecorded:
            parts.append(f"{counted(self.unrecorded, 'request')} could not be written to the ledger")
        return "; ".join(parts) + "."

    def _cost(self) -> str:
        sent = sum(self.tokens.values()) - self.tokens["output"]
        parts = [counted(self.requests, "request")]
        if sent:
            cached = self.tokens["cache_read"] / sent
            parts += [f"{rounded(sent)} tokens in ({cached:.0%} cached)", f"{rounded(self.tokens['output'])} out"]
        if self.usd is None:
            return ", ".join([*parts, "cost unknown"])
        price = f"{dollars(self.usd)} at list prices"
        return ", ".join([*parts, f"{price} and {self.unpriced_turns:,} unpriced" if self.unpriced_turns else price])


class Metrics:
    def __init__(self) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]
        self.summary = RunSummary()
        self._registry = CollectorRegistry()
        self._requests = self._counter("requests", "Requests that held a conversation", "dialect", "ending")
        self._masked = self._counter("masked", "Credentials masked, each counted when it is first met")
        self._withheld = self._counter("withheld", "Results withheld, each counted when it is first met")
        self._bytes = self._counter("request_bytes", "Bytes of conversations", "side")
        self._tokens = self._counter("tokens", "Tokens, as the provider reported them", "model", "kind")
        self._usd = self._counter("usd", "Dollars at list prices", "model")
        self._misses = self._counter("cache_misses", "Turns that missed the prompt cache", "cause")
        self._rebuilt = self._counter("cache_rebuilt_tokens", "Cached tokens that were paid for again", "cause")
        self._budget = self._counter("budget", "What the budget did with each turn", "outcome")
        self._delay = Histogram(
            "cdbsh_delay_seconds", "Screening and cutting", buckets=_DELAYS, registry=self._registry
        )
        self.open_requests = Gauge("cdbsh_open_requests", "Requests that are being relayed", registry=self._registry)

    def _counter(self, name: str, meaning: str, *labels: str) -> Counter:
        return Counter(f"cdbsh_{name}", meaning, labels, registry=self._registry)

    def exposition(self) -> bytes:
        return generate_latest(self._registry)

    def add(self, link: LedgerLink) -> None:
        summary = self.summary
        summary.requests += 1
        summary.refused += link.ending == "refused"
        summary.masked += link.masked
        summary.withheld += link.withheld
        summary.calls_with_masks += link.calls_with_masks
        self._requests.labels(link.dialect, link.ending).inc()
        self._masked.inc(link.masked)
        self._withheld.inc(link.withheld)
        self._bytes.labels("received").inc(link.bytes_received)
        self._bytes.labels("sent").inc(link.bytes_sent)
        self._delay.observe(link.delay_seconds)
        if link.budget:
            summary.cuts += link.budget == "cut"
            self._budget.labels(link.budget).inc()
        if link.rebuilt_tokens:
            summary.misses[link.cache] += 1
            self._misses.labels(link.cache).inc()
            self._rebuilt.labels(link.cache).inc(link.rebuilt_tokens)
        if link.has_usage:
            for kind in _TOKEN_KINDS:
                summary.tokens[kind] += getattr(link, kind)
                self._tokens.labels(link.model, kind).inc(getattr(link, kind))
        if link.usd is not None:
            summary.usd = (summary.usd or 0.0) + link.usd
            self._usd.labels(link.model).inc(link.usd)
        elif link.is_turn and 200 <= link.status < 300:
            summary.unpriced_turns += 1
