"""Finding the turns of a finished session in the gateway's ledgers."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from cdbsh.core.pages import Turn
from cdbsh.live.gateway.records.ledger import Ledger, LedgerLink, links_for, name_for, unnamed_ledgers

FARTHEST_SECONDS = 900  # between a request and the time that the transcript gives its response


def links_by_page(session: str, turns: Sequence[Turn]) -> dict[int, LedgerLink]:
    """By the response's id. Where an agent records none, by the tokens sent and read from the cache, and the time."""
    since = min((turn.time for turn in turns if turn.time), default=None)
    if since is None:
        return {}
    by_id: dict[str, LedgerLink] = {}
    by_tokens: dict[tuple[int, int], list[LedgerLink]] = {}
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


def unnamed_folders(turns: Sequence[Turn]) -> Iterator[Path]:
    """The live folders of a session whose agent sent no id: those whose ledger has one of its turns."""
    times = {(turn.window, turn.cache_read, turn.output): turn.time for turn in turns if turn.time and turn.window}
    if not times:
        return
    for file in unnamed_ledgers(since=min(times.values()) - FARTHEST_SECONDS):
        ledger = Ledger(file)
        ledger.refresh()
        alike = ((link, times.get((link.turn.window, link.cache_read, link.output))) for link in ledger.links)
        if any(time and abs(link.time - time) <= FARTHEST_SECONDS for link, time in alike):
            yield file.parent
