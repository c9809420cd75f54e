"""The journal of live decisions: the passages that the person has looked at, and lets through in every session."""

import re
from functools import lru_cache
from pathlib import Path

from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.core.verdict import Finding
from cdbsh.system import files, home

NAME_DIGITS = 32


def name_for(body: bytes, findings: list[Finding]) -> str:
    """Of the passages alone, since what stands around them differs from run to run. No credential has one."""
    passages = sorted({body[one.start : one.end] for one in findings if one.reason != "credential"})
    if not passages:
        return ""
    from hashlib import sha256  # slow to import, but a passage cannot be made to collide under it

    digests = b"".join(sha256(passage).digest() for passage in passages)
    return sha256(digests).hexdigest()[:NAME_DIGITS]


def is_granted(name: str) -> bool:
    return bool(name) and name in granted()


def granted() -> frozenset[str]:
    return _granted(_file(), files.Stamp.of(_file().parent, _file().name))


def decide(name: str, *, grant: bool) -> None:
    from cdbsh.image import journal

    if not re.fullmatch(f"[0-9a-f]{{{NAME_DIGITS}}}", name):
        raise UsageError(f"a waiver's name is {NAME_DIGITS} hexadecimal digits; copy it from the stub")
    if not grant and not is_granted(name):
        raise CdbshError("no waiver of that name is in force, so nothing was taken back; check the name")
    files.make_folder(_file().parent)
    _file().touch(0o600)
    journal.append(_file(), journal.Decision(action="waive" if grant else "revoke", subject=name))


def _file() -> Path:
    return home.home() / "live" / "journal"


@lru_cache(maxsize=1)
def _granted(file: Path, stamp: files.Stamp) -> frozenset[str]:
    if stamp.size <= 0:
        return frozenset()
    from cdbsh.image import journal  # slow to import, and most people never waive

    latest = {decision.subject: decision.action for decision in journal.in_force(journal.read(file))}
    return frozenset(name for name, action in latest.items() if action == "waive")
