"""Where a new session can end."""

from collections.abc import Sequence
from typing import NamedTuple

from cdbsh.core.errors import CdbshError
from cdbsh.core.events import Entry
from cdbsh.core.pages import MAIN, Page
from cdbsh.core.protocols import Reader
from cdbsh.sources.transcript import Transcript


class NewEnd(NamedTuple):
    page: int
    entry: str  # its id


def ending_at(number: int, pages: Sequence[Page], reader: Reader, transcript: Transcript) -> NewEnd:
    """At that page if it can be, or else as soon after it as an API would accept.

    No call is left waiting for its result, no thinking for what it led to, and no record is split. A subagent's page
    stands for the place that the main thread had reached.
    """
    main = [page for page in pages if page.thread == MAIN]
    ids = _entry_ids(main, reader, transcript)
    through = max((page.number for page in main if page.number <= number), default=0)
    for index, page in enumerate(main):
        if page.kind == "call" and page.partner is not None:
            through = max(through, page.partner)
        shares_a_record = ids[index + 1 : index + 2] == [ids[index]]
        if page.number >= through and page.kind != "thinking" and not shares_a_record:
            break
    else:  # the session itself ends on thinking, so that is left out
        index = max((index for index, page in enumerate(main) if page.kind != "thinking"), default=-1)
    if not any(page.kind in ("prompt", "summary", "reply", "call") for page in main[: index + 1]):
        raise CdbshError(f"nothing had been said by page {number}; choose a later page, or start the agent afresh")
    return NewEnd(page=main[index].number, entry=ids[index])


def _entry_ids(main: Sequence[Page], reader: Reader, transcript: Transcript) -> list[str]:
    """The table does not keep them, so the transcript is read again."""
    entries = [
        (event.id, event.kind) for event in reader.read(transcript) if isinstance(event, Entry) and event.thread == MAIN
    ]
    if [kind for _, kind in entries] != [page.kind for page in main]:
        raise CdbshError("this image's pages are not those of the transcript that it kept; restore and ingest it again")
    return [entry_id for entry_id, _ in entries]
