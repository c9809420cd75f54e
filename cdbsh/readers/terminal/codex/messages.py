"""Who spoke. Codex sends its own text to the model in the roles `user` and `developer`."""

from collections.abc import Iterator

from cdbsh.core.events import Entry
from cdbsh.readers.common.content import text_and_pictures
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.readers.common.harness_text import EDITOR_MARKS
from cdbsh.sources.source import Record
from cdbsh.text.members import listed, member


def is_input(item: Record) -> bool:
    return item.get("type", "message") == "message" and item.get("role") in ("user", "developer")


def input_entries(maker: EntryMaker, message: Record) -> Iterator[Entry]:
    """Newer versions mark the kind of each block. Without the marks, only the wording tells."""
    blocks = listed(message["content"])
    kinds = listed(member(message, "internal_chat_message_metadata_passthrough", "content_item_kinds"))
    if message["role"] == "developer":
        for note in maker.said("note", blocks, tool="developer"):
            is_stop = note.text.startswith("<turn_aborted>")
            yield note._replace(tool="turn_aborted", flag="interrupted") if is_stop else note
    elif len(kinds) != len(blocks) or "unknown" in kinds:
        yield from maker.user(blocks)
    else:
        yield from _marked(maker, blocks, kinds)


def _marked(maker: EntryMaker, blocks: list[Record], kinds: list[str]) -> Iterator[Entry]:
    typed = []
    for block, kind in zip(blocks, kinds, strict=True):
        family, _, source = kind.rpartition(".")
        if family == "user":
            typed.append(block)
        else:
            yield from maker.said("note", [block], tool=source, flag="interrupted" if source == "turn_aborted" else "")
    text, pictures = text_and_pictures(typed)
    pieces = list(EDITOR_MARKS.split(text))  # an editor's extension puts its own words into the person's block
    yield from (maker.entry("note", piece.text, tool=piece.source) for piece in pieces if piece.source)
    words = "".join(piece.text for piece in pieces if not piece.source)
    if words or pictures:
        yield maker.entry("prompt", words, pictures=pictures)
