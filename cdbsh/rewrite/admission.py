"""The write-time gate: what a live pipeline passes on in place of a tool's result."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from typing import Literal, NamedTuple

from cdbsh.core.errors import GateError, SealedError
from cdbsh.core.pages import HEAVY_BYTES
from cdbsh.core.protocols import Gate
from cdbsh.core.verdict import REASONS
from cdbsh.rewrite import stubs, vault


class Admission(NamedTuple):
    verdict: Literal["allow", "seal", "page_out"]
    reason: str  # credential, injection or pollution for a seal, oversize for a page-out, and otherwise empty
    data: bytes  # what to pass on
    address: str = ""  # of a result that was paged out


def admit(data: bytes, gate: Gate) -> Admission:
    """Allow a result unchanged, seal it, or page it out. What this passes on is itself allowed."""
    if reasons := objections(data, gate):
        return Admission("seal", reasons[0], _allowed(stubs.withheld(len(data), reasons), gate))
    if len(data) <= HEAVY_BYTES:
        return Admission("allow", "", data)
    address = vault.address_of(data)
    stub = _allowed(excerpt(data, stubs.EXCERPT_BYTES, address, gate), gate)
    vault.keep(data)
    return Admission("page_out", "oversize", stub, address)


def fetch(address: str, gate: Gate) -> bytes:
    """The bytes that were paged out to this address, if today's gate allows them."""
    data = vault.unscreened(address)
    if reasons := objections(data, gate):
        raise SealedError(f"the gate now refuses what is kept at this address ({reasons[0]}); run the tool again")
    return data


def objections(data: bytes, gate: Gate) -> list[str]:
    """Why these bytes may not be passed on as a result, gravest first."""
    # A byte that is no part of a character may split a word, or be all that parts two.
    readings = {data.decode(errors=errors).encode() for errors in ("ignore", "replace")}
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        readings.add(data.decode("utf-16", "ignore").encode())
    found = {finding.reason for text in readings for finding in gate.screen(text, "result")}
    return [reason for reason in REASONS if reason in found]


def excerpt(data: bytes, size: int, address: str, gate: Gate) -> bytes:
    """The ends of a text, or only the marker if the cut took away the context that made a passage harmless."""
    short = stubs.ends(data, size, address)
    return stubs.ends(data, 0, address) if objections(short, gate) else short


def _allowed(stub: bytes, gate: Gate) -> bytes:
    if objections(stub, gate):
        raise GateError("a gate refuses even the stub that stands in for a result; repair or drop that gate")
    return stub
