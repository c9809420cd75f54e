"""Bringing the catalog up to date with the shelf, at a cost that follows what changed."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path

from cdbsh.core.protocols import StoredSession
from cdbsh.gates import known
from cdbsh.gates.chain import Chain
from cdbsh.library import shelf
from cdbsh.library.catalog import shards
from cdbsh.library.catalog.database import CatalogDatabase, Seen
from cdbsh.library.catalog.describing import Description
from cdbsh.library.catalog.kinship import grouped
from cdbsh.library.catalog.known_values import untouched_by_known_values
from cdbsh.library.catalog.shards import Indexed
from cdbsh.library.catalog.sharing import attached_decisions, share_among_kin, take_from_attached
from cdbsh.library.catalog.visiting import describe_all
from cdbsh.library.listing import Listed
from cdbsh.library.shelf.places import Location
from cdbsh.system.files import Stamp
from cdbsh.system.workers import in_batches

# Shards are merged once there are more than so many with fewer than so many passages.
CROWDS = {64: 8, 512: 8, 4096: 256}
MERGED_AT_ONCE = 9
TABLES_PER_SOURCE = 30  # about how much larger a transcript is than its table


def out_of_date(images: dict[str, Listed]) -> list[str]:
    """The images that came, went or changed, or that may hold a value which is masked now."""
    library = str(shelf.library())
    standings = {name: shelf.standing(f"{library}/{name}") for name in shelf.ids_on(shelf.library())}
    gone = [name for name in images if not standings.get(name)]
    state = known.state()
    current = {name: listed.standing for name, listed in images.items() if listed.known == state or not listed.pages}
    return sorted([*gone, *(name for name, now in standings.items() if now and current.get(name) != now)])


class Updater:
    """For the one process that holds the library's lock."""

    def __init__(self, database: CatalogDatabase, images: dict[str, Listed], gate: Chain) -> None:
        self.database, self.images, self._gate = database, images, gate
        self._doomed: set[str] = set()  # shards that hold words which must go
        self._changed: set[str] = set()  # images, since they were last grouped

    def doubt(self, image_ids: Iterable[str]) -> None:
        """Have these images described again."""
        self._put([self.images[one]._replace(standing="") for one in image_ids if one in self.images])

    def doom(self, shard: str) -> None:
        self._doomed.add(shard)

    def record(self, description: Description) -> None:
        listed, old = description.listed, self.images.get(description.listed.id)
        if description.indexed.replaces:
            self._doomed |= self.database.shards_of(listed.id)
        if old and not listed.story:  # all that can lead to its transcript, or to its kin
            listed = old._replace(standing=listed.standing, pages=0, title=listed.title, concealment="")
        self._put([listed._replace(session=listed.id, role="listed")])
        self._changed.add(listed.id)
        self.database.put_turns(listed.id, description.turns)
        if description.indexed.piece:
            self.database.put_piece(description.indexed.piece)
        if listed.source and description.stamps:
            self._note_place(listed, description)

    def _note_place(self, listed: Listed, description: Description) -> None:
        """Of the images that came from one place, the latest goes on with it."""
        key = Location(listed.source, StoredSession(listed.stored_id, "")).key
        seen = self.database.place(key)
        rival = self.images.get(seen.image) if seen else None
        if not seen or (rival and not seen.is_part and (rival.id == listed.id or rival.modified < listed.modified)):
            self.database.put_place(key, Seen(listed.id, description.stamps, description.stored_stamp))

    def remove(self, folders: Iterable[Path]) -> None:
        """Delete images. Fewer values are then masked, which is no reason to look through all the others again."""
        before = known.state()
        for folder in folders:
            shelf.remove(folder)
            if folder.parent == shelf.library():
                self._drop(folder.name)
        if (after := known.state()) != before:
            self._put([one._replace(known=after) for one in self.images.values() if one.known == before])

    def _drop(self, image_id: str) -> None:
        """Take an image that has left the shelf out of the catalog and the index."""
        self._doomed |= self.database.shards_of(image_id)
        self.database.delete_image(image_id)
        self.images.pop(image_id, None)
        self._changed.add(image_id)

    def _put(self, rows: list[Listed]) -> None:
        self.images |= {row.id: row for row in rows}
        self.database.put_images(rows)

    def catch_up(self) -> None:
        on_disk = {file.name for file in shards.folder().glob("*")}
        listed = self.database.shard_sizes().keys()
        self._doomed |= listed ^ on_disk  # lost ones, and those that a killed process left
        while (due := self._due()) or self._changed:
            self._describe(due)
            self.regroup()
        if (state := attached_decisions()) != self.database.state("attached"):
            self.database.put_state("attached", state)
            take_from_attached(self.images)
            self.catch_up()

    def _due(self) -> list[str]:
        bereft = self._delete_doomed()
        self._put(untouched_by_known_values(self.database, self.images))
        return sorted({*bereft, *out_of_date(self.images)})

    def compact(self) -> None:
        """Growth leaves small shards, and each one adds to the time of a search."""
        sizes = self.database.shard_sizes()
        for most_passages, most_shards in CROWDS.items():
            small = sorted((shard for shard in sizes if sizes[shard] < most_passages), key=sizes.__getitem__)
            if len(small) > most_shards:
                self._doomed.update(small[:MERGED_AT_ONCE])
                self._describe(self._delete_doomed(), together=True)
                self.catch_up()
                return

    def _delete_doomed(self) -> list[str]:
        """Gives the images that are then not wholly indexed."""
        bereft = set().union(*map(self.database.images_in, self._doomed))
        for shard in self._doomed:
            (shards.folder() / shard).unlink(missing_ok=True)
            self.database.delete_shard(shard)
        self._doomed = set()
        return sorted(bereft & self.images.keys())

    def _describe(self, image_ids: Sequence[str], *, together: bool = False) -> None:
        jobs = []
        for image_id in image_ids:
            old = self.images.get(image_id)
            if shelf.standing(shelf.library() / image_id):
                size = old.size if old else Stamp.of(shelf.library() / image_id, "table").size * TABLES_PER_SOURCE
                jobs.append(((image_id, self.database.indexed(old) if old else Indexed()), 0 if together else size))
            else:
                self._drop(image_id)
        for description in in_batches(partial(describe_all, self._gate), jobs, "Indexing"):
            self.record(description)

    def regroup(self) -> None:
        if self._changed:
            changed, self._changed = self._changed, set()
            self._put([row for row in list(grouped(self.images)) if row is not self.images[row.id]])
            self._describe(share_among_kin(self.images, changed))
