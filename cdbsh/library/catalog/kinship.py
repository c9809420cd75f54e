"""Which images are one session. It is worked out from their content, so the catalog can always be made again."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise

from cdbsh.library.listing import ImageRole, Listed

SHORTEST_NAME, LONGEST_NAME = 8, 18


def grouped(images: Mapping[str, Listed]) -> Iterator[Listed]:
    """Each image with its session, its role and its name."""
    sound = [one for one in images.values() if one.story]
    ties = _versions(sound)
    standing = [one for one in sound if one.id not in ties]
    ties |= _starts(standing)
    ties |= _threads([one for one in standing if one.id not in ties], sound, ties)
    names = _names([one for one in images.values() if one.id not in ties], images)
    for one in images.values():
        session = _head(one.id, ties)
        role = ties[one.id][1] if one.id in ties else "listed"
        name = names.get(one.id, one.id[:SHORTEST_NAME])
        is_same = (session, role, name) == (one.session, one.role, one.name)
        yield one if is_same else one._replace(session=session, role=role, name=name)


Ties = dict[str, tuple[str, ImageRole]]  # for each image that is not listed: the one that it belongs to, and as what


def _head(image_id: str, ties: Ties) -> str:
    while image_id in ties:
        image_id = ties[image_id][0]
    return image_id


def _recency(one: Listed) -> tuple[int, float, str]:
    return one.modified, one.ended or 0, one.id


def _versions(images: list[Listed]) -> Ties:
    ties: Ties = {}
    newest: dict[tuple[object, ...], str] = {}
    for one in sorted(images, key=_recency):
        for key in one.identity.keys:
            if key in newest and (older := _head(newest[key], ties)) != one.id:
                ties[older] = one.id, "version"
            newest[key] = one.id
    return ties


def _starts(images: list[Listed]) -> Ties:
    """In the order of their stories, one that goes on in others comes just before them."""
    alike = defaultdict(list)
    for one in images:
        alike[one.identity.opening].append(one)
    return {
        one.id: (later.id, "start")
        for some in alike.values()
        for one, later in pairwise(sorted(some, key=lambda one: (one.story, _recency(one))))
        if one.identity.goes_on_in(later.identity)
    }


def _threads(heads: list[Listed], images: list[Listed], known: Ties) -> Ties:
    by_id = {(one.agent, one.agent_id): one.id for one in images if one.agent_id}
    ties = dict(known)
    for one in heads:
        parent = by_id.get((one.agent, one.parent))
        if parent and _head(parent, ties) != one.id:  # records may name each other in a circle
            ties[one.id] = parent, "thread"
    return ties


def _names(rows: list[Listed], all_ids: Iterable[str]) -> dict[str, str]:
    """As much of the agent's own id as tells a session from the others, where that is short and can be typed."""
    ids = sorted([*((one.agent_id, one.id) for one in rows if one.agent_id), *((ours, "") for ours in all_ids)])
    padded, names = [("", ""), *ids, ("", "")], {}
    for (before, _), (own, image_id), (after, _) in zip(padded, ids, padded[2:], strict=False):
        if image_id and own not in (before, after):
            starts = (own[:length] for length in range(SHORTEST_NAME, LONGEST_NAME + 1))
            name = next((one for one in starts if not before.startswith(one) and not after.startswith(one)), own)
            if len(name) <= LONGEST_NAME and name != "last" and _is_typable(name):
                names[image_id] = name
    return names


def _is_typable(name: str) -> bool:
    return name[:1].isalnum() and name.isascii() and name.replace("-", "").replace("_", "").isalnum()
