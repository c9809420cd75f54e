"""An evaluation's log: a ZIP file with a member for each sample, or one JSON document."""

import json
import re
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile, ZipInfo

import zstandard

from cdbsh.core.errors import CdbshError, LimitError
from cdbsh.core.protocols import StoredSession
from cdbsh.sources.checking import MALFORMED
from cdbsh.sources.jsonl import MAX_RECORD_BYTES
from cdbsh.sources.source import Source
from cdbsh.system import files
from cdbsh.system.files import Stamp
from cdbsh.text.members import member

_SAMPLE = r"(?s)samples/(.+)\.json"
_ZSTD = 93  # a ZIP method that `zipfile` lacks before Python 3.14
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field that follow it


def opened(path: Path) -> "_ZipLog | _JsonLog":
    return _opened(path, Stamp.of(path.parent, path.name))


@lru_cache(maxsize=1)  # its samples are asked for one by one
def _opened(path: Path, stamp: Stamp) -> "_ZipLog | _JsonLog":
    with _explained(path):
        return _ZipLog(path) if path.suffix == ".eval" else _JsonLog(path)


class _ZipLog:
    def __init__(self, path: Path) -> None:
        self._path = path
        with ZipFile(path) as archive:
            members = {info.filename: info for info in archive.infolist()}  # a retry adds one of the same name
        self._samples = {name[1]: info for key, info in members.items() if (name := re.fullmatch(_SAMPLE, key))}
        header = members.get("header.json") or members["_journal/start.json"]  # the first is written at the end
        self._header = json.loads(self._content(header))

    def samples(self) -> list[StoredSession]:
        return [StoredSession(id=name, stamp=f"{info.CRC}/{info.file_size}") for name, info in self._samples.items()]

    def export(self, name: str) -> bytes:
        with _explained(self._path):
            return _exported(self._header, json.loads(self._content(self._samples[name])))

    def _content(self, info: ZipInfo) -> bytes:
        if max(info.file_size, info.compress_size) > MAX_RECORD_BYTES:
            raise LimitError(f"{self._path}: a sample is over the limit of {MAX_RECORD_BYTES >> 20} MiB")
        if info.compress_type != _ZSTD:
            with ZipFile(self._path) as archive:
                return archive.read(info)
        with self._path.open("rb") as file:
            file.seek(info.header_offset)
            file.seek(sum(_LOCAL_HEADER.unpack(file.read(_LOCAL_HEADER.size))), 1)
            packed = file.read(info.compress_size)
        return zstandard.ZstdDecompressor().stream_reader(packed, read_across_frames=True).read(info.file_size)


class _JsonLog:
    def __init__(self, path: Path) -> None:
        log = json.loads(Source(path.parent, path.name).text())
        self._path = path
        samples = log.get("samples") or ()
        self._samples = {f"{sample['id']}_epoch_{sample['epoch']}": _exported(log, sample) for sample in samples}

    def samples(self) -> list[StoredSession]:
        return [StoredSession(id=name, stamp=files.checksum([line])) for name, line in self._samples.items()]

    def export(self, name: str) -> bytes:
        with _explained(self._path):
            return self._samples[name]


def _exported(header: Any, sample: Any) -> bytes:
    """The header also has the arguments of the model, which may hold a key."""
    evaluation = {name: member(header, "eval", name) for name in ("eval_id", "task")}
    return json.dumps({"eval": evaluation, "sample": sample}, separators=(",", ":")).encode() + b"\n"


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    faults = (*MALFORMED, BadZipFile, EOFError, RuntimeError, struct.error, zlib.error, zstandard.ZstdError)
    try:
        yield
    except faults as error:
        raise CdbshError(
            f"{path} cannot be read as a log of Inspect ({type(error).__name__}); it is damaged, or still being written"
        ) from error
