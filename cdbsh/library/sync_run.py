"""One run of a sync: which transcripts are due, and which image each belongs in."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from cdbsh.core.errors import PluginError
from cdbsh.gates.chain import Chain
from cdbsh.image.ingest.titles import title_apart, title_mark
from cdbsh.library import shelf
from cdbsh.library.catalog.database import Seen
from cdbsh.library.catalog.shards import Indexed
from cdbsh.library.catalog.sharing import take_from_attached
from cdbsh.library.catalog.updating import Updater
from cdbsh.library.discovery import files_named, may_be_side_file
from cdbsh.library.listing import Listed
from cdbsh.library.shelf import places
from cdbsh.library.shelf.decisions import tables_on
from cdbsh.library.shelf.identity import Identity
from cdbsh.library.shelf.places import Location
from cdbsh.library.taking import Intake, Taken, explained, take_all
from cdbsh.system.workers import in_batches


class _Listing(NamedTuple):
    places: list[Location]
    store_stamps: list[tuple[str, int, int]] | None = None  # how a store stood before its sessions were listed


class SyncRun:
    def __init__(self, updater: Updater, gate: Chain, store: str) -> None:
        self._updater, self._database, self._images = updater, updater.database, updater.images
        self._work = partial(take_all, gate, store)
        self._seen = self._database.places()
        self.touched: set[str] = set()
        self.not_sessions: list[str] = []
        self.failed: list[str] = []

    def take_in(self, paths: Sequence[str]) -> None:
        """The main files first. Then the files that look like side files, and turn out to belong to none."""
        due = [path for path in paths if not self._is_read(Location(path))]
        sides = set(filter(may_be_side_file, due))
        self._round([path for path in due if path not in sides])
        if sides:
            held = {file for key, seen in self._seen.items() for file in files_named(key, seen.stamps)}
            self._round(sorted(sides - held))

    def _round(self, paths: list[str]) -> None:
        failures = len(self.failed)
        listings = [self._listing(path) for path in paths]
        due = [place for listing in listings for place in listing.places if not self._is_read(place)]
        if due:
            taken = self._take((place, self._image_for(place)) for place in due)
            fresh = {one.description.listed.id: one.place for one in taken if one.description and one.is_new}
            self._join_to_known(fresh)
            self._join_to_parents(taken, fresh)
            take_from_attached(self._images)
        if len(self.failed) == failures:  # a store need not be listed again until it changes
            for path, listing in zip(paths, listings, strict=True):
                if listing.store_stamps:
                    self._note(Location(path), Seen(image="", stamps=listing.store_stamps))

    def _listing(self, path: str) -> _Listing:
        try:
            reader = places.reader_of_store(Path(path))
            if reader is None:
                return _Listing([Location(path)])
            stands_for_folder = reader.is_store(Path(path).parent)  # so its own stamp tells nothing
            stamps = None if stands_for_folder else Location(path).store_stamps
            return _Listing(places.sessions_in(Path(path), reader), stamps)
        except Exception as error:
            self.failed.append(explained(error, path))
            return _Listing([])

    def _is_read(self, place: Location) -> bool:
        seen = self._seen.get(place.key)
        if seen is None:
            return False
        listed = self._images.get(seen.image)
        if listed and seen.is_part and Path(listed.source).exists():
            return True
        if listed and not seen.is_part and (not listed.pages or _has_new_title(listed, place)):
            return False
        return place.stands_as(seen.stamps, seen.stored_stamp)

    def _image_for(self, place: Location) -> str:
        seen = self._seen.get(place.key)
        if seen and seen.image in self._images and not seen.is_part:
            return seen.image
        image_id = shelf.id_of(place.key)
        # An attached image of a session that the library has stays where it is, and only its decisions are taken.
        for _, table in tables_on(shelf.attached(), [image_id]):
            identity = Identity.of(table)
            if not any(one.story and identity.is_same_session(one.identity) for one in self._images.values()):
                shelf.adopt(image_id)
        return image_id

    def _take(self, wanted: Iterable[tuple[Location, str]]) -> list[Taken]:
        jobs = []
        for place, image_id in wanted:
            listed = self._images.get(image_id)
            indexed = self._database.indexed(listed) if listed else Indexed()
            jobs.append((Intake(place, image_id, indexed), place.size))
        taken = []
        for one in in_batches(self._work, jobs, "Syncing"):
            taken.append(one)
            if one.description:
                self._updater.record(one.description)
                self.touched.add(one.description.listed.id)
                self._note(one.place, Seen(one.description.listed.id, one.description.stamps, one.place.stored.stamp))
            elif one.refused is not None:
                image_id = self._seen[one.place.key].image if one.place.key in self._seen else ""
                self._note(one.place, Seen(image_id, one.refused, one.place.stored.stamp))
            if one.fault:
                (self.failed if one.refused is None else self.not_sessions).append(one.fault)
        return sorted(taken, key=lambda one: one.place)

    def _note(self, place: Location, seen: Seen) -> None:
        self._seen[place.key] = seen
        self._database.put_place(place.key, seen)

    def _join_to_known(self, fresh: dict[str, Location]) -> None:
        """A file that was moved, packed or copied goes into the image that its session has, which keeps its id."""
        alike: dict[object, list[Listed]] = defaultdict(list)
        homes: dict[str, str] = {}
        for one in sorted(self._images.values(), key=lambda one: (one.id in fresh, len(one.story), one.source)):
            others = alike[one.agent_id, one.identity.opening]
            if one.id in fresh and (home := next((other for other in others if _is_one_story(one, other)), None)):
                homes[one.id] = home.id
            elif one.pages:
                others.append(one)
        # An image takes one file at a time, so that the outcome does not depend on which worker is quicker.
        while homes:
            turn = {home: copy for copy, home in reversed(homes.items())}
            taken = self._take((fresh[copy], home) for home, copy in turn.items())
            joined = {one.place for one in taken if one.description and one.description.listed.id in turn}
            self._discard([copy for copy in turn.values() if fresh[copy] in joined])
            homes = {copy: home for copy, home in homes.items() if turn[home] != copy}

    def _join_to_parents(self, taken: list[Taken], fresh: dict[str, Location]) -> None:
        """A subagent's own file makes its parent due, and needs no image once the parent has read it."""
        children = [one for one in taken if one.description and one.description.listed.parent]
        if not children:
            return
        self._updater.regroup()
        parents: dict[Location, Listed] = {}
        for child in children:
            listed = self._images[self._seen[child.place.key].image]
            if listed.role == "thread" and not child.place.stored.id:
                parents[child.place] = self._images[listed.session]
        lacking = {parent for place, parent in parents.items() if not self._holds(parent, place)}
        self._take((Location(one.source), one.id) for one in lacking if self._goes_on(one))
        for place, parent in parents.items():
            seen = self._seen[place.key]
            if seen.image in fresh and self._holds(parent, place):
                self._note(place, seen._replace(image=parent.id, is_part=True))
                self._discard([seen.image])

    def _goes_on(self, listed: Listed) -> bool:
        seen = self._seen.get(listed.source)
        return seen is not None and seen.image == listed.id and Path(listed.source).exists()

    def _holds(self, parent: Listed, child: Location) -> bool:
        seen = self._seen.get(parent.source)
        return seen is not None and child.path in files_named(parent.source, seen.stamps)

    def _discard(self, image_ids: list[str]) -> None:
        self._updater.remove(shelf.library() / image_id for image_id in image_ids)


def _is_one_story(one: Listed, other: Listed) -> bool:
    return one.identity.goes_on_in(other.identity) or other.identity.goes_on_in(one.identity)


def _has_new_title(listed: Listed, place: Location) -> bool:
    try:
        title = title_apart(listed.reader, place.path, listed.agent_id) if listed.reader else ""
    except PluginError:  # its reader has been uninstalled
        return False
    return bool(title) and title_mark(title) != listed.title_apart
