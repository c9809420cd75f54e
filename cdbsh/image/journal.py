"""The operator's decisions: an append-only hash chain, each link signed by the user who made it."""

import json
import time
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from pathlib import Path
from typing import Literal, NamedTuple

from cdbsh.core.errors import CdbshError, DamageError
from cdbsh.image.format.table import regular
from cdbsh.system import files, home

DecisionKind = Literal["clear", "waive", "tombstone", "revoke", "distrust", "peek"]


@dataclass(frozen=True)
class Decision:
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
            raise DamageError(f"the image is damaged: {file} breaks at entry {number}; restore a copy of it") from None
    return links


def append(file: Path, decision: Decision) -> None:
    body = json.dumps(asdict(replace(decision, time=round(time.time(), 3))), separators=(",", ":")).encode()
    try:
        with files.locked(file.parent):
            links = read(file)
            previous = links[-1].hash if links else ""
            signed = home.sign(previous.encode() + body).hex().encode() + b" " + body + b"\n"
            # Replacing the file, unlike appending to it, cannot leave half a line.
            files.write(file, [file.read_bytes(), _hash(previous, signed).encode(), b" ", signed])
    except OSError as error:
        raise CdbshError(
            f"the decision was not made: the journal cannot be written ({files.explain(error)})"
        ) from error


def _hash(previous: str, signed: bytes) -> str:
    return sha256(previous.encode() + signed).hexdigest()


def _parse(line: bytes, previous: str) -> Link:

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
