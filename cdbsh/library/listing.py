"""What the library's catalog says of one session."""

import os
from pathlib import Path
from typing import NamedTuple

from cdbsh.image.raw import RawImage
from cdbsh.library import shelf

Stamps = list[tuple[str, int, int]]


class Listed(NamedTuple):
    id: str
    number: int  # in the index
    standing: Stamps  # of the image's table and journal
    stamps: Stamps  # of the transcript's files
    source: str
    agent: str = ""
    agent_id: str = ""
    title: str = ""
    project: str = ""
    started: float | None = None
    ended: float | None = None
    bytes: int = 0
    pages: int = 0
    errors: int = 0
    sealed: int = 0
    withheld: str = ""  # a checksum of what is withheld

    @property
    def folder(self) -> Path:
        return shelf.library() / self.id

    @property
    def is_current(self) -> bool:
        """As opposed to an earlier version that was kept when its transcript was rewritten."""
        return self.id == shelf.id_of(self.source)

    @property
    def side_files(self) -> list[str]:
        folder = os.path.split(self.source)[0]
        return [os.path.normpath(f"{folder}/{name}") for name, _, _ in self.stamps[1:]]


def described(listed: Listed, image: RawImage) -> Listed:
    table, times = image.table, [page.time for page in image.pages if page.time]
    modified = table.stamps[0][2] / 1e9 if table.stamps else None
    return listed._replace(
        stamps=table.stamps,
        source=table.origin,
        agent=table.agent,
        agent_id=table.id,
        title=image.title,
        project=table.cwd,
        started=min(times, default=modified),
        ended=max(times, default=modified),
        bytes=table.source_bytes,
        pages=len(image.pages),
        errors=sum(page.error for page in image.pages),
        sealed=len(image.sealed),
        withheld=image.concealment,
    )
