"""Passing decisions between the images that the catalog knows to be kin."""

from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cdbsh.core.errors import DamageError
from cdbsh.library import shelf
from cdbsh.library.listing import Listed
from cdbsh.library.shelf.decisions import decided_on, pass_on
from cdbsh.system import files
from cdbsh.system.files import Stamp


def attached_decisions() -> str:
    """Changes whenever something is decided on an image that is only attached."""
    attached = str(shelf.attached())
    stamps = (Stamp.of(attached, f"{name}/journal") for name in sorted(shelf.ids_on(shelf.attached())))
    return files.checksum(str(stamp).encode() for stamp in stamps if stamp.size > 0)


def take_from_attached(images: Mapping[str, Listed]) -> None:
    for folder, identity in decided_on(shelf.attached()):
        for heir in images.values():
            if heir.pages and heir.agent == identity.agent and identity.is_same_session(heir.identity):
                _pass_on(folder, heir.folder)


def share_among_kin(images: Mapping[str, Listed], changed: set[str]) -> list[str]:
    """Among the images of a session, and among forks for their common past. Gives those whose journals grew."""
    sound = [one for one in images.values() if one.pages]
    kin: dict[object, list[Listed]] = defaultdict(list)
    for one in sound:
        for tie in _ties(one):
            kin[tie].append(one)
    heirs: set[Listed] = set()
    for decider in [one for one in sound if one.decided]:
        for heir in {one for tie in _ties(decider) for one in kin[tie]} - {decider}:
            if decider.id in changed or heir.id in changed:
                past = None if heir.session == decider.session else decider.identity.shared_past(heir.identity)
                _pass_on(decider.folder, heir.folder, past)
                heirs.add(heir)
    return sorted(heir.id for heir in heirs if heir.standing != shelf.standing(heir.folder))


def _ties(one: Listed) -> set[str | float | None]:
    """Images that have one in common may be of one session, or forks."""
    return {one.session, one.began, one.agent_id, one.forked_from} - {"", None}


def _pass_on(folder: Path, heir: Path, only: set[bytes] | None = None) -> None:
    with suppress(DamageError):  # nothing is shown of an image whose journal is damaged
        pass_on(folder, heir, only)
