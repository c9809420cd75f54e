"""What the model is told of a cut: who made it, why, and how to get back what went."""

from cdbsh.analysis.context.planner.items import Spans
from cdbsh.rewrite import vault
from cdbsh.text.encoding import decode, encode

GAP = b"[cdbsh: ...]\n"
ABOUT_CHARACTERS = 160


def _fetching(address: str) -> str:
    return f"cdbsh gate --fetch {address[: vault.SHORTEST_ADDRESS]}"


def shortened(body: bytes, spans: Spans) -> bytes:
    mark = f"[cdbsh: shortened to fit the context budget. To get it all: {_fetching(vault.address_of(body))}]\n"
    parts, reached = [encode(mark)], 0
    for start, end in spans:
        if start > reached:
            parts.append(GAP)
        parts.append(body[start:end] if body[start:end].endswith(b"\n") else body[start:end] + b"\n")
        reached = end
    if spans and reached < len(body):
        parts.append(GAP)
    return b"".join(parts)


def notice(index_address: str) -> str:
    return (
        "[cdbsh: to fit the context budget that the user set, some steps before and after this one were left out."
        f" To list them, each with the way to get it back: {_fetching(index_address)}]\n"
    )


def index_line(what: str, about: bytes, address: str) -> str:
    opening = " ".join(decode(about)[:ABOUT_CHARACTERS].split())
    return f"{what}: {opening}  [{_fetching(address)}]\n" if opening else f"{what}  [{_fetching(address)}]\n"
