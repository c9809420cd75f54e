"""The operator's decisions: an append-only hash chain, each link signed by the user who made it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from cdbsh.core.errors import CdbshError, DamageError
from cdbsh.image.format.table import regular
from cdbsh.system import files, home

DecisionKind = Literal["clear", "waive", "tombstone", "revoke", "distrust", "peek"]

LOOSENING = ("clear", "waive")


class Decision(NamedTuple):
    """One entry of the journal."""

    action: DecisionKind
    subject: str  # a page's digest in hex, which outlives a re-ingest; for "distrust", a tool or a host
    reason: str = ""
    rules: tuple[str, ...] = ()  # those waived
    time: float = 0.0


class Link(NamedTuple):
    decision: Decision
    hash: str
    ours: bool


def read(file: Path) -> list[Link]:
    """Each line is `HASH SIGNATURE JSON`, where HASH covers the line before, the signature and the JSON."""
    links: list[Link] = []
    for number, line in enumerate(regular(file).read_bytes().splitlines(keepends=True), 1):
        previous = links[-1].hash if links else ""
        try:
            links.append(_parse(line, previous))
        except (RecursionError, ValueError):
            raise DamageError(
                f"{file} is damaged at entry {number}, so nothing is shown; restore a copy of it, "
                f"or keep what can be read with `cdbsh check --salvage {file.parent}`"
            ) from None
    return links


def append(file: Path, decision: Decision) -> None:
    try:
        with files.locked(file.parent):
            extend(file, [decision._replace(time=round(time.time(), 3))])
    except OSError as error:
        raise CdbshError(
            f"the decision was not made: the journal cannot be written ({files.explain(error)})"
        ) from error


def extend(file: Path, decisions: Sequence[Decision]) -> None:
    """The caller holds the image's lock. Replacing the file, unlike appending to it, cannot leave half a line."""
    if decisions:
        links = read(file)
        files.write(file, [file.read_bytes(), *_lines(decisions, links[-1].hash if links else "")])


def _lines(decisions: Iterable[Decision], previous: str) -> Iterator[bytes]:
    import json  # slow to import, and most journals are empty

    for decision in decisions:
        body = json.dumps(decision._asdict(), separators=(",", ":")).encode()
        signed = home.sign(previous.encode() + body).hex().encode() + b" " + body + b"\n"
        previous = _hash(previous, signed)
        yield previous.encode() + b" " + signed


def _hash(previous: str, signed: bytes) -> str:
    return sha256(previous.encode() + signed).hexdigest()


def _parse(line: bytes, previous: str) -> Link:
    import json

    recorded, signed = line.split(b" ", 1)
    signature, body = signed.split(b" ", 1)
    if recorded.decode() != _hash(previous, signed):
        raise ValueError("a broken chain")
    match json.loads(body):
        case {
            "action": "clear" | "waive" | "tombstone" | "revoke" | "distrust" | "peek" as action,
            "subject": str(subject),
            "reason": str(reason),
            "rules": list(rules),
            "time": float(when),
        }:
            ours = home.is_ours(previous.encode() + body.rstrip(b"\n"), bytes.fromhex(signature.decode()))
            decision = Decision(action=action, subject=subject, reason=reason, rules=tuple(map(str, rules)), time=when)
            return Link(decision, recorded.decode(), ours)
    raise ValueError("a malformed decision")


def in_force(links: Iterable[Link]) -> list[Decision]:
    """Those that may be signed again: what loosens the gate counts only if this user decided it."""
    return [link.decision for link in links if link.ours or link.decision.action not in LOOSENING]


def merge(file: Path, decisions: Iterable[Decision]) -> None:
    """Add decisions that were made on another image of the session, but for those that a later one here overrules."""
    with files.locked(file.parent):
        made = {link.decision for link in read(file)}
        latest = {one.subject: one.time for one in sorted(made, key=lambda one: one.time) if one.action != "peek"}
        lacking = [one for one in dict.fromkeys(decisions) if one not in made and one.action != "peek"]
        standing = [one for one in lacking if one.time >= latest.get(one.subject, 0)]
        extend(file, sorted(standing, key=lambda one: one.time))


def salvage(file: Path) -> int:
    """Start a damaged journal again from the entries that can be read. Gives the number that are lost.

    An entry is believed if it follows from the line before. What loosens the gate is dropped, since a lost entry
    may have taken it back.
    """
    with files.locked(file.parent):
        data = file.read_bytes() if file.is_file() and not file.is_symlink() else b""
        lines, previous = data.splitlines(keepends=True), ""
        saved: list[Decision] = []
        for line in lines:
            with suppress(RecursionError, ValueError):
                saved.append(_parse(line, previous).decision)
            previous = line.partition(b" ")[0].decode(errors="replace")
        files.write(file.with_name("journal.damaged"), data)
        files.write(file, _lines([one for one in saved if one.action not in LOOSENING], ""))
    return len(lines) - len(saved)
