"""Finding the turns of a finished session in the gateway's ledgers."""

from collections.abc import Sequence

from cdbsh.core.pages import Turn
from cdbsh.live.gateway.records.ledger import LedgerLink, links_for, name_for

FARTHEST_SECONDS = 900  # between a request and the time that the transcript gives its response


def links_by_page(session: str, turns: Sequence[Turn]) -> dict[int, LedgerLink]:
    """By the response's id. Where an agent records none, by the tokens sent and read from the cache, and the time."""
    since = min((turn.time for turn in turns if turn.time), default=None)
    if since is None:
        return {}
    by_id, by_tokens = {}, dict[tuple[int, int], list[LedgerLink]]()
    for link in links_for(session, since - FARTHEST_SECONDS):
        if link.has_usage:
            by_id[link.response] = link
            by_tokens.setdefault((link.turn.window, link.cache_read), []).append(link)
    found = {}
    for turn in turns:
        moment = turn.time or 0.0
        alike = by_tokens.get((turn.window, turn.cache_read), [])
        near = [link for link in alike if abs(link.time - moment) <= FARTHEST_SECONDS]
        if turn.response_id and name_for(turn.response_id) in by_id:
            found[turn.page] = by_id[name_for(turn.response_id)]
        elif near:
            found[turn.page] = min(near, key=lambda link: link.time)
            alike.remove(found[turn.page])
    return found
