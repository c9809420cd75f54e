"""gdb for finished AI-agent sessions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cdbsh.core.errors import CdbshError, DamageError, SealedError

if TYPE_CHECKING:
    from collections.abc import Iterable
    from os import PathLike

    from cdbsh.api import AttachedSession
    from cdbsh.live.admission import Admitted

__all__ = ["CdbshError", "DamageError", "SealedError", "admit", "attach", "fetch"]
__version__ = "0.2.0"


def attach(
    target: str | PathLike[str], *, gates: Iterable[str] = (), store: str | None = None, ranker: str | None = None
) -> AttachedSession:
    """Attach to a transcript, an image or a session of the library. The result's methods are the shell's commands."""
    from cdbsh.api import AttachedSession

    return AttachedSession(target, gates=gates, store=store, ranker=ranker)


def admit(result: bytes, *, gates: Iterable[str] = (), session: str = "") -> Admitted:
    """The write-time gate: allow a tool's result, seal it, or page it out. Pass on the answer's `data`.

    Under a `session`, which is any name, what was sealed in one result is sealed in the later ones too.
    """
    from cdbsh.core.pages import HEAVY_BYTES
    from cdbsh.gates.chain import Chain
    from cdbsh.live.admission import Admission

    return Admission(Chain(gates), session).admit(result, longest=HEAVY_BYTES)


def fetch(address: str, *, gates: Iterable[str] = ()) -> bytes:
    """The bytes that `admit` paged out, through the gate again."""
    from cdbsh.gates.chain import Chain
    from cdbsh.live.admission import Admission

    return Admission(Chain(gates)).fetch(address)
