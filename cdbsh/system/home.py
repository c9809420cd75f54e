"""Where cdbsh keeps its own things, and the key that marks what this user wrote."""

import os
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from cdbsh.system import files

KEY_BYTES = 32
LIBRARY = "library"  # the folder for the images of synced sessions
ATTACHED = "attached"  # and for those of transcripts that were only attached


def home() -> Path:
    chosen = os.environ.get("CDBSH_HOME")
    return _parsed(chosen).absolute() if chosen else _parsed(os.path.expanduser("~"), ".cdbsh")  # noqa: PTH111


@lru_cache(maxsize=1)
def _parsed(*parts: str) -> Path:
    """A sync asks for the home many times for each session, and pathlib is slow."""
    return Path(*parts)


def is_shelved(image_folder: Path) -> bool:
    """Whether cdbsh keeps this image for one of the user's transcripts. Any other may be a stranger's."""
    return image_folder.parent in (home() / LIBRARY, home() / ATTACHED)


def shared_cache() -> Path:
    """For what is cached by content, across sessions. Forgetting any session empties it."""
    return home() / "cache" / "shared"


def paged_out(address: str) -> Path:
    """Where `cdbsh gate` and `cdbsh slim` keep the text with this SHA-256."""
    return home() / "paged" / address


def sign(message: bytes) -> bytes:
    """A signature that only this user can make."""
    file = home() / "key"
    if not file.exists():
        with files.locked(files.make_folder(home())):
            if not file.exists():
                files.write(file, os.urandom(KEY_BYTES))
    return _signature(file, message)


def is_ours(message: bytes, signature: bytes) -> bool:
    import hmac

    with suppress(OSError):  # with no key, nothing is ours
        return hmac.compare_digest(_signature(home() / "key", message), signature)
    return False


def _signature(key_file: Path, message: bytes) -> bytes:
    import hmac  # slow to import, and a hook signs nothing

    return hmac.digest(_key(key_file, key_file.stat().st_mtime_ns), message, "sha256")


@lru_cache(maxsize=1)
def _key(file: Path, modified: int) -> bytes:
    return file.read_bytes()
