"""What `scrub` would mask although no page holds it: in a file's earlier state, bookkeeping or a torn line.

Finding it takes a walk through every record, so it is done when it is asked for, and cached.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import NamedTuple

import msgpack

from cdbsh.core.pages import Page
from cdbsh.core.verdict import OUTSIDE, WITHHELD, Finding, Sighting
from cdbsh.gates import known, masking
from cdbsh.gates.tracing.exact_values import encodings
from cdbsh.gates.tracing.trail import followed_values
from cdbsh.image import cache
from cdbsh.image.raw import RawImage
from cdbsh.image.records.kept import SessionFiles, kept_files
from cdbsh.image.records.leaves import is_id
from cdbsh.image.records.probes import NamedText
from cdbsh.image.records.secrets import Secrets
from cdbsh.system import files
from cdbsh.system.home import is_shelved
from cdbsh.text.encoding import encode


class Stray(NamedTuple):
    near: Page
    place: str
    text: bytes
    finding: Finding


def strays(image: RawImage) -> list[Sighting]:
    """Each value once. They are taught to all sessions, so this one's pages may be masked further afterwards."""
    waivers = [link.hash for link in image.links if link.decision.action in ("waive", "revoke", "tombstone")]
    state = f"{image.checksum} {image.gate.version} {waivers[-1:]}"
    found = _cached(image, "strays", state, lambda: _by_the_gate(image))
    image.refresh()
    if known.search():
        places = {one.outside for one in found}
        found += _cached(image, "known-strays", f"{state} {known.state()}", lambda: _known(image, places))
    return [_safe(image, one) for one in found]


def survey(image: RawImage, kept: SessionFiles, secrets: Secrets) -> Iterator[tuple[list[NamedText], list[Stray]]]:
    """Show `secrets` every record. Gives the strings that each is the first to hold, and their findings."""
    steps = {encode(page.call_id): page for page in image.pages if page.kind in ("call", "result") and page.call_id}
    for name in kept.names:
        near, line = image.pages[0], 1
        for record, leaves, _ in kept.trees(name):
            near = next((steps[leaf.text] for leaf in leaves if leaf.text in steps and is_id(leaf)), near)
            strings = secrets.fresh(leaves)
            yield strings, [Stray(near, f"{name}:{line}", text, found) for text, found in secrets.survey(strings, near)]
            line += record.count(b"\n")


def _by_the_gate(image: RawImage) -> list[Sighting]:
    secrets = Secrets(image)
    with kept_files(image) as kept:
        found = [stray for _, some in survey(image, kept, secrets) for stray in some]
    # The survey looks for credentials alone, and a file that a result recorded may hold an injection too.
    found += [
        Stray(page, "the file that it recorded", text, one)
        for page, text, findings in secrets.in_pages
        for one in findings
        if one.reason != "credential" and page.number not in image.withheld and not secrets.is_waived(text, one)
    ]
    fresh = _distinct(found, _values_in_pages(image, known_too=False))
    if is_shelved(image.folder):
        values = sorted({value for one in fresh for value in followed_values(image.gate, one.text, one.finding)})
        with suppress(OSError):  # a home that cannot be written keeps what it has learnt
            known.learn(f"{image.folder.name}+outside", files.checksum(values) if values else "", lambda: values)
    return list(map(_sighting, fresh))


def _known(image: RawImage, places: set[str]) -> list[Sighting]:
    """The values known from elsewhere, but for those in the `places` that the gate has found already."""
    values, first = known.search(), image.pages[0]
    with kept_files(image) as kept:
        found = [
            Stray(first, f"{name}:{number}", line, one)
            for name in kept.names
            for number, line in enumerate(kept.lines(name), 1)
            for one in known.findings(values, line)
            if not image.policy.waives(first, OUTSIDE + one.rule)
        ]
    told = _values_in_pages(image, known_too=True) | {_value(one) for one in found if one.place in places}
    if found := _distinct(found, _spellings(told)):
        secrets = Secrets(image)
        told = secrets.followed | {_value(one) for one in found if secrets.is_waived(one.text, one.finding)}
    return list(map(_sighting, _distinct(found, _spellings(told))))


def _spellings(values: set[bytes]) -> set[bytes]:
    return {form for value in values for form in encodings(value)}


def _values_in_pages(image: RawImage, *, known_too: bool) -> set[bytes]:
    values = set()
    for number, seals in (image.seals if known_too else image.table.seals).items():
        body = image.swap.get(image.pages[number].digest)
        values |= {body[start:end] for seal in seals for start, end in seal.spans}
    return values


def _distinct(found: list[Stray], told: set[bytes]) -> list[Stray]:
    first: dict[bytes, Stray] = {}
    for stray in found:
        first.setdefault(_value(stray), stray)
    return [stray for value, stray in first.items() if value not in told]


def _value(stray: Stray) -> bytes:
    return stray.text[stray.finding.start : stray.finding.end]


def _sighting(stray: Stray) -> Sighting:
    found = stray.finding
    return Sighting(
        page=stray.near.number,
        reason=found.reason,
        rule=found.rule,
        preview=masking.named_mask(stray.text, found),
        advice=masking.advice(found.reason, found.rule),
        outside=stray.place,
    )


def _safe(image: RawImage, found: Sighting) -> Sighting:
    """A credential's name, or a file's, might be another secret."""
    return found._replace(
        preview="" if image.rules_on(found.preview, "note") else found.preview,
        outside=WITHHELD if image.rules_on(found.outside, "note") else found.outside,
    )


def _cached(image: RawImage, kind: str, state: str, find: Callable[[], list[Sighting]]) -> list[Sighting]:
    file = cache.file_for(image.folder, kind, files.checksum([state.encode()]))
    with suppress(OSError, TypeError, ValueError):
        return [Sighting(*row) for row in msgpack.unpackb(file.read_bytes(), unicode_errors="surrogatepass")]
    found = find()
    cache.keep(file, msgpack.packb(found, unicode_errors="surrogatepass"))
    return found
