"""Blobs by their SHA-256, before any gate. Nothing outside this package may touch these."""

from hashlib import sha256
from pathlib import Path

from cdbsh.core.errors import DamageError
from cdbsh.core.protocols import Store
from cdbsh.system import plugins

DEFAULT_STORE = "pack"


class SwapWriter:
    def __init__(self, store_name: str, file: Path) -> None:
        store: Store = plugins.load("store", store_name)
        self._blobs = store.create(file)
        self._stored: set[bytes] = set()

    def put(self, blob: bytes, cold: bool = False) -> bytes:
        digest = sha256(blob).digest()
        if digest not in self._stored:
            self._stored.add(digest)
            self._blobs.put(digest, blob, cold)
        return digest

    def close(self) -> None:
        self._blobs.close()


class Swap:
    def __init__(self, store_name: str, file: Path) -> None:
        store: Store = plugins.load("store", store_name)
        self._blobs = store.open(file)

    def get(self, digest: bytes) -> bytes:
        try:
            blob = self._blobs.get(digest)
        except Exception:
            blob = None
        if blob is None or sha256(blob).digest() != digest:
            raise DamageError("the image is damaged at a blob; `cdbsh check` names its pages")
        return blob
