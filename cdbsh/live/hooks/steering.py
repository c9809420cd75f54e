"""`steered`, before the call is made: data is to go to, or code to come from, a place that only outside text named."""

import json
import mmap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote_plus

from cdbsh.analysis.shell.contacts import Contact, contacts_of_command, contacts_of_fetch, mention_of
from cdbsh.core.events import Entry
from cdbsh.live.hooks.dialect import HookEvent
from cdbsh.live.hooks.mentions import MODEL, PERSON, Mentions
from cdbsh.text.encoding import encode


def steered_contacts(event: HookEvent, entry: Entry) -> list[tuple[Contact, str]]:
    """Each with the tool that named its place."""
    if entry.command:
        contacts = contacts_of_command(entry.command)
    else:  # Gemini's fetch takes its addresses in a sentence
        contacts = [contact for word in entry.text.split() if "://" in word for contact in contacts_of_fetch(word)]
    return [(contact, namer) for contact in contacts if (namer := _outside_namer(event, contact))]


def _outside_namer(event: HookEvent, contact: Contact) -> str:
    host = contact.place.partition("/")[0].removeprefix("www.")
    mentions = [one for one in Mentions(event.session).of_host(host) if mention_of(contact.place, one.addresses)]
    if not mentions or mentions[0].namer == MODEL or any(one.namer == PERSON for one in mentions):
        return ""
    if contact.payload:
        is_given = any(contact.payload.lower() in one.addresses for one in mentions if one.namer != MODEL)
        if is_given or not _came_from_here(contact.payload, host, event.transcript):
            return ""
    return mentions[0].namer


def _came_from_here(payload: str, host: str, transcript: str) -> bool:
    """Whether what an address carries stands in the session apart from that address."""
    carried = unquote_plus(payload).strip().partition("\n")[0] or payload
    wanted = encode(json.dumps(carried, ensure_ascii=False)[1:-1])  # as a transcript spells it
    with (
        suppress(OSError, ValueError),
        Path(transcript).open("rb") as opened,
        mmap.mmap(opened.fileno(), 0, access=mmap.ACCESS_READ) as record,
    ):
        return any(encode(host) not in line.lower() for line in _lines_holding(wanted, record))
    return True  # the record cannot say, so the person is asked


def _lines_holding(wanted: bytes, record: mmap.mmap) -> Iterator[bytes]:
    """One search of the whole file is several times quicker than one of each line."""
    record.seek(0)
    while (found := record.find(wanted)) >= 0:
        record.seek(record.rfind(b"\n", 0, found) + 1)
        yield record.readline()
