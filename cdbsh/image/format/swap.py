"""Blobs by their SHA-256, before any gate. Nothing outside this package may touch these."""

from collections.abc import Mapping
from hashlib import sha256
from pathlib import Path

from cdbsh.core.errors import DamageError
from cdbsh.core.protocols import BlobWriter, Store
from cdbsh.system import plugins

DEFAULT_STORE = "pack"
IN_HAND_BYTES = 32 << 20


class SwapWriter:
    def __init__(self, store_name: str, file: Path, earlier: Path | None = None) -> None:
        """It starts with the blobs of the swap `earlier`, if the store can take them over as they are."""
        store = plugins.load("store", store_name)
        self._blobs: BlobWriter
        self._stored: set[bytes]
        self.holds_earlier = earlier is not None and hasattr(store, "extend")
        if self.holds_earlier:
            self._blobs, self._stored = store.extend(earlier, file)
        else:
            self._blobs, self._stored = store.create(file), set()
        self.in_hand: dict[bytes, bytes] = {}  # new bodies, which need not be read back to be traced and indexed
        self._room = IN_HAND_BYTES

    def put(self, blob: bytes, cold: bool = False) -> bytes:
        digest = sha256(blob).digest()
        if digest not in self._stored:
            self._stored.add(digest)
            self._blobs.put(digest, blob, cold)
            if not cold and len(blob) <= self._room:
                self.in_hand[digest] = blob
                self._room -= len(blob)
        return digest

    def close(self) -> None:
        self._blobs.close()


class Swap:
    def __init__(self, store_name: str, file: Path, in_hand: Mapping[bytes, bytes] | None = None) -> None:
        self._in_hand = in_hand or {}
        store: Store = plugins.load("store", store_name)
        self._blobs = store.open(file)

    def get(self, digest: bytes) -> bytes:
        if digest in self._in_hand:
            return self._in_hand[digest]
        try:
            blob = self._blobs.get(digest)
        except Exception:
            blob = None
        if blob is None or sha256(blob).digest() != digest:
            raise DamageError("the image is damaged at a blob; `cdbsh check` names its pages")
        return blob
