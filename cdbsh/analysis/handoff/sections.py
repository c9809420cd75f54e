"""Sharing a limit of bytes among sections, so that what matters most is cut last."""

from collections.abc import Sequence
from typing import NamedTuple

from cdbsh.text.encoding import encode
from cdbsh.text.markdown import fenced

OMISSION_BYTES = 24  # kept free in each section, to say what was left out
_LONGEST_WORD = 30  # that a cut goes round
GAP_MARK = "\n[...]\n"


class Item(NamedTuple):
    text: str
    place: int = 0  # items are shown in this order
    page: int | None = None  # if it quotes that page in full
    vital: bool = False  # it gets room before any section gets its share


class Section(NamedTuple):
    heading: str
    items: Sequence[Item]  # the most needed first
    share: float  # of the limit, that it is sure of. It gets more if the others leave some


class Fitted(NamedTuple):
    text: str
    quoted: set[int]  # the pages that stand in it in full


def fitted(sections: Sequence[Section], size: int) -> Fitted:
    """At most `size` bytes. An item is kept whole or not at all."""
    kept: list[set[int]] = [set() for _ in sections]
    room = size
    for turn in ("vital", "shares", "rest"):
        for section, chosen in zip(sections, kept, strict=True):
            allowed = int(size * section.share) if turn == "shares" else room
            for index, item in enumerate(section.items):
                cost = len(item.text.encode()) + 1 + (0 if chosen else len(_heading(section)) + OMISSION_BYTES)
                if index not in chosen and cost <= min(allowed, room) and (item.vital or turn != "vital"):
                    chosen.add(index)
                    allowed, room = allowed - cost, room - cost
    shown = [
        (section, [section.items[index] for index in sorted(chosen)])
        for section, chosen in zip(sections, kept, strict=True)
    ]
    return Fitted(
        text="".join(_written(section, items) for section, items in shown if items),
        quoted={item.page for _, items in shown for item in items if item.page is not None},
    )


def _heading(section: Section) -> str:
    return f"\n## {section.heading}\n\n"


def _written(section: Section, items: list[Item]) -> str:
    lines = [item.text for item in sorted(items, key=lambda item: item.place)]
    if left_out := len(section.items) - len(items):
        lines.append(f"({left_out:,} left out)")
    return _heading(section) + "".join(f"{line}\n" for line in lines)


def both_ends(text: str, most: int, *, end_share: float = 0.5) -> str:
    """At most so many bytes. A text opens with its subject, and ends with what it asks."""
    data = encode(text.strip())
    if len(data) <= most:
        return text.strip()
    room = max(most - len(GAP_MARK), 0)
    end = int(room * end_share)
    head, tail = data[: room - end], data[len(data) - end :]
    if b"\n" in tail[: end // 4]:
        tail = tail.partition(b"\n")[2]
    elif b" " in tail[:_LONGEST_WORD]:
        tail = tail.partition(b" ")[2]
    if b" " in head[-_LONGEST_WORD:]:
        head = head.rpartition(b" ")[0]
    return (head.decode(errors="ignore") + GAP_MARK + tail.decode(errors="ignore")).strip()


def untrusted(caption: str, lines: Sequence[str]) -> str:
    """Whatever the person did not type is fenced as data."""
    text = "\n".join(lines)
    return f"{caption}:\n{fenced(text, 'untrusted')}"
