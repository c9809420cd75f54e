"""The catalog's tables, in SQLite."""

import sqlite3
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgpack

from cdbsh.image import index
from cdbsh.library.catalog.describing import TurnRow, storable
from cdbsh.library.catalog.shards import Indexed, ShardPart
from cdbsh.library.listing import Listed
from cdbsh.system import files
from cdbsh.text.encoding import decode, encode

VERSION = 2400 + index.VERSION

_SCHEMA = f"""
BEGIN;
CREATE TABLE images({", ".join(Listed._fields)}, PRIMARY KEY (id));
CREATE TABLE turns(image, number, counted, {", ".join(TurnRow._fields)}, PRIMARY KEY (image, number)) WITHOUT ROWID;
CREATE INDEX turns_by_key ON turns(key, counted);
CREATE TABLE pieces({", ".join(ShardPart._fields)});
CREATE INDEX pieces_by_image ON pieces(image);
CREATE TABLE places(place PRIMARY KEY, image, stamps, stored_stamp, is_part);
CREATE TABLE state(name PRIMARY KEY, value);
PRAGMA user_version = {VERSION};
COMMIT;
"""

# Of the copies of a response, the fullest counts, and of those the one in the session that ended first.
_BEST_COPY = """
SELECT image, number FROM turns JOIN images ON images.id = image
WHERE key = ? ORDER BY output DESC, ended, image, number LIMIT 1
"""
# An image's turns that should count in place of the copy that does: the two places of each.
_BETTER_COPIES = """
SELECT own.image, min(own.number), other.image, other.number
FROM turns AS own CROSS JOIN turns AS other ON other.key = own.key AND other.counted = 1
JOIN images AS ours ON ours.id = own.image JOIN images AS theirs ON theirs.id = other.image
WHERE own.image = ? AND own.number >= ? AND NOT own.counted
AND (-own.output, coalesce(ours.ended, 0), ours.id) < (-other.output, coalesce(theirs.ended, 0), theirs.id)
GROUP BY own.key
"""
_IS_COUNTED = "SELECT 1 FROM turns WHERE key = ? AND counted = 1"
_SET_COUNTED = "UPDATE turns SET counted = ? WHERE image = ? AND number = ?"


class Seen(NamedTuple):
    """A file, or a session of a store, as it stood when it was last read."""

    image: str  # empty if it gave none, and is not tried again until it changes
    stamps: list[tuple[str, int, int]]
    stored_stamp: str = ""
    is_part: bool = False  # it is a subagent's file, which that image reads with its own


class CatalogDatabase:
    def __init__(self, file: Path | str, *, create: bool = False) -> None:
        self.connection = sqlite3.connect(file, timeout=files.LOCK_WAIT_SECONDS)
        self.execute = self.connection.execute
        try:
            self.connection.executescript("PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;")
            if create:
                self.connection.executescript(_SCHEMA)
            if self.execute("PRAGMA user_version").fetchone() != (VERSION,):
                raise sqlite3.DatabaseError("made by another version")
        except BaseException:
            self.connection.close()
            raise
        self.connection.create_function("folded", 1, str.casefold, deterministic=True)

    def images(self) -> dict[str, Listed]:
        rows = map(Listed._make, self.execute("SELECT * FROM images"))
        return {row.id: row if isinstance(row.source, str) else _with_source_decoded(row) for row in rows}

    def versions_beside(self, image_id: str) -> list[str]:
        rows = self.execute(
            "SELECT other.id FROM images AS own JOIN images AS other USING (session) WHERE own.id = ? "
            "AND other.id != own.id AND 'version' IN (own.role, other.role) AND other.role IN ('listed', 'version') "
            "ORDER BY other.modified DESC",
            (image_id,),
        )
        return [other for (other,) in rows]

    def put_images(self, rows: Iterable[Listed]) -> None:
        marks = ", ".join("?" * len(Listed._fields))
        storable = (_storable(row._replace(source=_storable_path(row.source))) for row in rows)  # type: ignore[arg-type]
        self.connection.executemany(f"REPLACE INTO images VALUES ({marks})", storable)

    def delete_image(self, image_id: str) -> None:
        self.put_turns(image_id, [])
        self.execute("DELETE FROM images WHERE id = ?", (image_id,))
        self.execute("DELETE FROM places WHERE image = ?", (image_id,))

    def put_turns(self, image_id: str, turns: Sequence[TurnRow]) -> None:
        """Only those from the first that changed are written."""
        old = self.execute(f"SELECT {', '.join(TurnRow._fields)} FROM turns WHERE image = ?", (image_id,)).fetchall()
        same = next((at for at, (was, now) in enumerate(zip(old, turns, strict=False)) if was != now), None)
        first = min(len(old), len(turns)) if same is None else same
        self.execute("DELETE FROM turns WHERE image = ? AND number >= ?", (image_id, first))
        marks = ", ".join("?" * len(TurnRow._fields))
        rows = ((image_id, number, turn.key, *turn) for number, turn in enumerate(turns[first:], first))
        self.connection.executemany(f"INSERT INTO turns VALUES (?, ?, NOT EXISTS ({_IS_COUNTED}), {marks})", rows)
        for places in self.execute(_BETTER_COPIES, (image_id, first)).fetchall():
            self.connection.executemany(_SET_COUNTED, [(True, *places[:2]), (False, *places[2:])])
        for key in {row[:1] for row in old[first:]}:
            if not self.execute(_IS_COUNTED, key).fetchone() and (heir := self.execute(_BEST_COPY, key).fetchone()):
                self.execute(_SET_COUNTED, (True, *heir))

    def pieces(self) -> list[ShardPart]:
        """In an order that does not depend on the shards' names."""
        return list(map(ShardPart._make, self.execute("SELECT * FROM pieces ORDER BY image, rowid")))

    def put_piece(self, piece: ShardPart) -> None:
        self.execute(f"INSERT INTO pieces VALUES ({', '.join('?' * len(piece))})", piece)

    def indexed(self, listed: Listed) -> Indexed:
        rows = self.execute("SELECT marks FROM pieces WHERE image = ?", (listed.id,))
        return Indexed(concealment=listed.concealment, marks=b"".join(marks for (marks,) in rows), pages=listed.pages)

    def shard_sizes(self) -> dict[str, int]:
        return dict(self.execute("SELECT shard, sum(passages) FROM pieces GROUP BY shard"))

    def shards_of(self, image_id: str) -> set[str]:
        return {shard for (shard,) in self.execute("SELECT shard FROM pieces WHERE image = ?", (image_id,))}

    def images_in(self, shard: str) -> set[str]:
        return {image for (image,) in self.execute("SELECT image FROM pieces WHERE shard = ?", (shard,))}

    def delete_shard(self, shard: str) -> None:
        self.execute("DELETE FROM pieces WHERE shard = ?", (shard,))

    def places(self) -> dict[str, Seen]:
        return {decode(place): _seen(*rest) for place, *rest in self.execute("SELECT * FROM places")}

    def place(self, key: str) -> Seen | None:
        row = self.execute("SELECT * FROM places WHERE place = ?", (encode(key),)).fetchone()
        return _seen(*row[1:]) if row else None

    def put_place(self, key: str, seen: Seen) -> None:
        stamps = msgpack.packb(seen.stamps, unicode_errors="surrogatepass")
        row = (encode(key), seen.image, stamps, seen.stored_stamp, seen.is_part)
        self.execute("REPLACE INTO places VALUES (?, ?, ?, ?, ?)", _storable(row))

    def state(self, name: str) -> str:
        row = self.execute("SELECT value FROM state WHERE name = ?", (name,)).fetchone()
        return str(row[0]) if row else ""

    def put_state(self, name: str, value: str) -> None:
        self.execute("REPLACE INTO state VALUES (?, ?)", (name, value))


def _seen(image: str, stamps: bytes, stored_stamp: str, is_part: bool) -> Seen:
    try:
        return Seen(image, msgpack.unpackb(stamps, unicode_errors="surrogatepass"), stored_stamp, is_part)
    except (TypeError, ValueError):
        raise sqlite3.DatabaseError("a malformed row") from None


def _storable(row: Iterable[Any]) -> list[Any]:
    return [storable(value) if isinstance(value, str) else value for value in row]


def _storable_path(path: str) -> str | bytes:
    """A path must come back exactly, and may be in no encoding."""
    return path if path.isascii() else encode(path)


def _with_source_decoded(row: Any) -> Listed:
    return Listed._make(row)._replace(source=decode(row.source))
