"""Giving a cache miss its cause, from what the agent sent and what went on to the provider."""

from collections.abc import Sequence
from hashlib import blake2b
from itertools import islice

from cdbsh.analysis.context.prompt_cache import cause_of_miss, idle_seconds, lifetime, rebuilt_tokens
from cdbsh.live.gateway.records.ledger import Fingerprint, LedgerLink
from cdbsh.live.gateway.wire.view import RequestView

LOOKED_BACK = 8  # turns of a thread, among which an agent's requests on the side may stand
_BILLING_LINE = "x-anthropic-billing-header:"  # it differs in each request, and is no part of what is cached


class Prefixes:
    """The fingerprints of a request and of its beginnings."""

    def __init__(self, view: RequestView, secret: bytes) -> None:
        self._secret = secret
        self._digests = [item.digest for item in view.items[view.opening :]]
        system = (item.digest for item in view.items[: view.opening] if not item.text.startswith(_BILLING_LINE))
        frame = self._hash([view.member("tools"), *system])
        self.whole = Fingerprint(items=len(self._digests), history=self._hash(self._digests), frame=frame)

    def go_on_from(self, earlier: Fingerprint) -> bool:
        return earlier.frame == self.whole.frame and earlier.history == self._hash(self._digests[: earlier.items])

    def _hash(self, parts: list[bytes]) -> str:
        return blake2b(b"".join(parts), key=self._secret, digest_size=12, person=b"prefix").hexdigest()


def with_cache_outcome(
    link: LedgerLink, earlier: Sequence[LedgerLink], received: Prefixes, sent: Prefixes
) -> LedgerLink:
    """The turn before is the latest that this one goes on from, or else its thread's latest."""
    alike = (
        other
        for other in reversed(earlier)
        if other.has_usage and other.is_turn and (other.thread, other.has_tools) == (link.thread, link.has_tools)
    )
    recent = list(islice(alike, LOOKED_BACK))
    if not recent:
        return link
    continued = [other for other in recent if received.go_on_from(other.received)]
    before = (continued or recent)[0]
    is_aside = not continued and not link.has_tools  # such as for a title
    if is_aside or not any(one.cache_read or one.cache_write for one in (link, *earlier)):
        return link
    rebuilt = rebuilt_tokens(before.turn, link.turn, any(one.cache_write for one in (link, *earlier)))
    idle = idle_seconds(before.turn, link.turn)
    link = link._replace(follows_a_turn=True, idle_seconds=idle)
    if not rebuilt:
        return link
    expired = idle > lifetime(other.turn for other in recent)
    was_cut = bool(continued) and not sent.go_on_from(before.sent)
    cause = cause_of_miss(before.turn, link.turn, rewritten=not continued, cut=was_cut, expired=expired)
    return link._replace(cache=cause, rebuilt_tokens=rebuilt)
