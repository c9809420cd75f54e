"""Choosing a reader by a file's content."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from functools import cache

from cdbsh.core.errors import NotASessionError
from cdbsh.core.protocols import Reader
from cdbsh.sources.source import Source
from cdbsh.system import files, plugins

COMMONEST = ("claude-code", "codex")


def reader_for(source: Source) -> tuple[str, Reader]:
    if b"".join(files.blocks(source.path, 2)) in (BOM_UTF16_LE, BOM_UTF16_BE):
        raise NotASessionError("the file is in UTF-16; save it as UTF-8, as its agent wrote it")
    first = source.head(1)
    for name in COMMONEST:  # their first record settles it, which spares importing the others
        if reader_named(name).recognises(first):
            return name, reader_named(name)
    head = source.head()
    known = []
    for name, _ in plugins.available("reader"):
        if reader_named(name).recognises(head):
            return name, reader_named(name)
        known.append(name)
    opening = next((line for line in source.lines() if not line.isspace()), b"")
    if not opening:
        raise NotASessionError("the file is empty")
    found = "its records are in no known format" if head else "it holds no JSON records"
    if source.damaged and opening.lstrip(BOM_UTF8).startswith((b"{", b"[")):
        found = f"the JSON that starts at line {min(source.damaged)} is malformed or cut short"
    raise NotASessionError(f"not a transcript: {found}", advice=f"Known formats: {', '.join(known)}")


@cache
def reader_named(name: str) -> Reader:
    reader: Reader = plugins.load("reader", name)
    return reader


def every_reader() -> list[Reader]:
    return [reader_named(name) for name, _ in plugins.available("reader")]
