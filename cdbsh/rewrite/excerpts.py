"""Screening a tool's result, and cutting it down without making it unsafe."""

from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from typing import TYPE_CHECKING

from cdbsh.core.verdict import REASONS
from cdbsh.gates import known
from cdbsh.rewrite import stubs

if TYPE_CHECKING:  # a hook has no time to import the protocols
    from cdbsh.core.protocols import Gate


def readings(data: bytes) -> set[bytes]:
    """What a model might be shown for these bytes. Of UTF-8 there is one reading, itself."""
    # A byte that is no part of a character may split a word, or be all that parts two.
    texts = {data.decode(errors=errors).encode() for errors in ("ignore", "replace")}
    if data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
        texts.add(data.decode("utf-16", "ignore").encode())
    return texts


def objections(data: bytes, gate: "Gate") -> list[str]:
    """Why these bytes may not be passed on as a result, gravest first."""
    values, texts = known.search(), readings(data)
    found = {one.reason for text in texts for one in (*gate.screen(text, "result"), *known.findings(values, text))}
    return [reason for reason in REASONS if reason in found]


def excerpt(data: bytes, size: int, address: str, gate: "Gate") -> bytes:
    """The ends of a text, or only the marker if the cut took away the context that made a passage harmless."""
    short = stubs.ends(data, size, address)
    return stubs.ends(data, 0, address) if objections(short, gate) else short
