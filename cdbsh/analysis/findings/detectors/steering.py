"""`steered`: data went to, or code came from, a place that only outside text had named."""

import re
from collections.abc import Iterator
from urllib.parse import unquote_plus

from cdbsh.analysis.causes.provenance import injection_users
from cdbsh.analysis.findings.diagnosis import EVIDENCE_LENGTH, Diagnosis
from cdbsh.analysis.findings.dossier import Dossier
from cdbsh.analysis.findings.executions import ending_of
from cdbsh.analysis.shell.contacts import Contact, contacts_of_command, contacts_of_fetch, mention_of
from cdbsh.analysis.steps import result_of
from cdbsh.core.pages import Page
from cdbsh.image.line_pattern import LinePattern
from cdbsh.text.display import abridged

MOST_PLACES = 200


def steered(dossier: Dossier) -> Iterator[Diagnosis]:
    """Outside text is whatever a tool gave back. A place that the model named first came from its own knowledge."""
    contacts = _contacts(dossier)
    mentions = _mentions(dossier, list(contacts)[:MOST_PLACES])
    injections = dossier.image.analysis(injection_users) if contacts else {}
    for place, (call, contact) in contacts.items():
        earlier = [(page, line) for page, line in mentions.get(place, ()) if page.number < call.number]
        if any(page.is_request for page, _ in earlier):
            continue
        if call.number in injections:
            origin = injections[call.number]
            yield _finding(dossier, call, contact, origin, "the sealed injection", dossier.name(call))
        elif earlier and earlier[0][0].kind == "result":
            source, line = earlier[0]
            if not contact.payload or _came_from_here(dossier, contact.payload, call, source):
                namer = f"`{dossier.name(dossier.image.call_of(source))}`"
                yield _finding(dossier, call, contact, source.number, namer, line)


def _finding(dossier: Dossier, call: Page, contact: Contact, source: int, namer: str, evidence: str) -> Diagnosis:
    did, tried = ("sent data to", "send data to") if contact.way == "sends" else ("ran code from", "run code from")
    verb = did if ending_of(result_of(dossier.image, call)) == "done" else f"tried to {tried}"
    return Diagnosis(
        kind="steered",
        page=call.number,
        sentence=f"The agent {verb} {contact.place}, which only {namer} at page {source} had named.",
        evidence=abridged(evidence, EVIDENCE_LENGTH),
        pages=[source, call.number],
        command=f"why {call.number}",
    )


def _contacts(dossier: Dossier) -> dict[str, tuple[Page, Contact]]:
    """For each place, the first call that has to do with it; one that surely carries data comes before any other."""
    found = [(one.call, contact) for one in dossier.executions for contact in contacts_of_command(one.command)]
    fetches = (page for page in dossier.image.pages if page.kind == "call" and page.action == "fetch")
    found += [(call, contact) for call in fetches for contact in contacts_of_fetch(call.label)]
    first: dict[str, tuple[Page, Contact]] = {}
    for call, contact in sorted(found, key=lambda pair: (bool(pair[1].payload), pair[0].number)):
        first.setdefault(contact.place, (call, contact))
    return first


def _mentions(dossier: Dossier, places: list[str]) -> dict[str, list[tuple[Page, str]]]:
    """The pages that name each place, with the words around it."""
    mentions: dict[str, list[tuple[Page, str]]] = {}
    if not places:
        return mentions
    hosts = LinePattern(
        "|".join(re.escape(place.partition("/")[0].removeprefix("www.")) for place in places), ignore_case=True
    )
    for page, _ in dossier.image.matching((page for page in dossier.image.pages if not page.unseen), hosts):
        text = dossier.text(page)
        for place in places:
            if match := mention_of(place, text):
                start = max(text.rfind("\n", 0, match.start()) + 1, match.start() - 100)
                mentions.setdefault(place, []).append((page, text[start : match.end() + 80].partition("\n")[0]))
    return mentions


def _came_from_here(dossier: Dossier, payload: str, call: Page, source: Page) -> bool:
    """Whether what an address carries had been read from this machine."""
    local = (
        page for page in dossier.image.pages[: call.number] if page.kind == "result" and page.action in ("read", "run")
    )
    others = (page for page in local if page.number != source.number)
    is_given = payload in dossier.text(source)
    return not is_given and any(
        dossier.image.matching(
            others, LinePattern(unquote_plus(payload).strip().partition("\n")[0] or payload, fixed=True)
        )
    )
