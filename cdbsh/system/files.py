"""Private files, written whole or not at all."""

import errno
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import xxhash

from cdbsh.core.errors import CdbshError

if TYPE_CHECKING:
    import sqlite3

BLOCK_BYTES = 1 << 16  # small enough to stay in the processor's cache, and for the allocator to reuse
LOCK_WAIT_SECONDS = 3600
LOCK_TRY_SECONDS = 0.1
QUIET_TRIES = 5  # after which the wait is worth a word


class Stamp(NamedTuple):
    """How a file or folder stood when it was read. Both numbers are -1 if it was not there."""

    name: str
    size: int
    modified: int

    @classmethod
    def of(cls, folder: str | Path, name: str) -> "Stamp":
        try:
            status = os.stat(f"{folder}/{name}")  # noqa: PTH116 - a sync with nothing new is mostly this call
        except OSError:
            return cls(name, -1, -1)
        return cls(name, status.st_size, status.st_mtime_ns)


def is_unchanged(main: str | Path, stamps: Iterable[tuple[str, int, int]]) -> bool:
    """Whether the files, which are named from the folder of `main`, stand as they did."""
    folder = os.path.split(main)[0]
    return all(Stamp.of(folder, stamp[0]) == tuple(stamp) for stamp in stamps)


def make_folder(folder: Path) -> Path:
    if not folder.is_dir():
        make_folder(folder.parent)
        folder.mkdir(0o700, exist_ok=True)
    return folder


@contextmanager
def scratch_folder() -> Iterator[Path]:
    from tempfile import TemporaryDirectory  # slow to import

    with TemporaryDirectory(prefix="cdbsh-", ignore_cleanup_errors=True) as scratch:
        yield Path(scratch)


def remove_tree(folder: Path, *, must: bool = False) -> None:
    """As much of it as can be. With `must`, what cannot be is an error."""
    from shutil import rmtree  # slow to import

    rmtree(folder, ignore_errors=not must)


def create(file: Path) -> BinaryIO:
    """A new file that only its owner can read. What stood there is unlinked, so a link is never followed."""
    file.unlink(missing_ok=True)
    return open(file, "xb", BLOCK_BYTES, opener=lambda path, flags: os.open(path, flags, 0o600))


def flush_to_disk(file: Path) -> None:
    with file.open("rb+", buffering=0) as opened:
        os.fsync(opened.fileno())


@contextmanager
def staged(file: Path, *, durable: bool = True) -> Iterator[Path]:
    """A name to write to, which replaces `file` if the block ends well."""
    draft = file.with_name(f"{file.name}.{os.getpid()}.tmp")
    try:
        yield draft
        if durable:
            flush_to_disk(draft)
        draft.replace(file)
    except BaseException as error:
        if draft.exists():
            draft.unlink()
        if isinstance(error, OSError) and error.filename in (None, str(draft)):
            error.filename = str(file)
        raise


def write(file: Path, blocks: bytes | Iterable[bytes], *, durable: bool = True) -> None:
    with staged(file, durable=durable) as draft, create(draft) as opened:
        opened.writelines([blocks] if isinstance(blocks, bytes) else blocks)


def write_new(file: Path, blocks: bytes | Iterable[bytes], *, force: bool = False) -> None:
    """Write a file that the user named, sparing one that is already there."""
    if file.is_dir() or (force and file.exists() and not file.is_file()):
        raise CdbshError(f"{file} is not a regular file; name a file to write")
    if not force and os.path.lexists(file):
        raise CdbshError(f"{file} exists; choose another name, or add --force to replace it")
    write(file, blocks)


def blocks(file: Path, size: int, block_bytes: int = BLOCK_BYTES, *, start: int = 0) -> Iterator[bytes]:
    """At most `size` bytes of a file."""
    with file.open("rb", buffering=0) as opened:
        if start:
            opened.seek(start)
        while size > 0 and (block := opened.read(min(size, block_bytes))):
            size -= len(block)
            yield block


def checksum(parts: Iterable[bytes]) -> str:
    hasher = xxhash.xxh3_64()
    for part in parts:
        hasher.update(part)
    return hasher.hexdigest()


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Hold a folder against other writers. SQLite's lock is portable, and dies with its process."""
    import sqlite3  # a hook, which must start quickly, seldom needs it

    file = folder / "lock"
    if file.is_symlink():
        file.unlink()
    if not file.exists():
        file.touch(0o600)
    with ExitStack() as stack:
        try:
            holder = sqlite3.connect(file, timeout=LOCK_TRY_SECONDS, isolation_level=None)
            stack.callback(holder.close)
            _wait_for(holder, folder)
        except sqlite3.Error as error:
            raise CdbshError(f"cannot lock {folder} ({error}); check that it is writable") from error
        yield


def _wait_for(holder: "sqlite3.Connection", folder: Path) -> None:
    """In short tries, since Ctrl-C cannot reach SQLite while it waits."""
    import sqlite3

    for tries in count(1):
        try:
            holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
            return
        except sqlite3.OperationalError as error:
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY:
                raise
        if tries == QUIET_TRIES:
            sys.stderr.write(f"Waiting for another cdbsh to finish with {folder}; Ctrl-C gives up.\n")
            sys.stderr.flush()


def explain(error: OSError) -> str:
    """An error of the system as one line, with what to do."""

    advice = {
        errno.ENOENT: "; check the path",
        errno.ENOSPC: "; free some space and try again",
        errno.EACCES: "; check its permissions",
        errno.ELOOP: "; its links lead in a circle",
        errno.EROFS: "; use a folder that can be written",
    }
    place = f"{error.filename}: " if error.filename else ""
    return f"{place}{(error.strerror or str(error)).lower()}{advice.get(error.errno or 0, '')}"
