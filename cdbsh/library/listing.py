"""What the library's catalog says of one image."""

from pathlib import Path
from typing import Literal, NamedTuple

from cdbsh.library import shelf
from cdbsh.library.shelf.identity import Identity

# What an image is to its session: the one that is listed, another version, the start of it that went on in a copy,
# or a subagent's file that it could not take in.
ImageRole = Literal["listed", "version", "start", "thread"]

UNOPENED = "[cannot be opened: see `cdbsh check`]"


class Listed(NamedTuple):
    """Each field is a column."""

    id: str
    standing: str  # of the image's files when it was described; empty if it must be described again
    session: str = ""  # the id of the image that is listed for it
    role: ImageRole = "listed"
    name: str = ""  # what people are shown, and can type: the start of the agent's own id, or else of ours
    source: str = ""
    stored_id: str = ""
    agent: str = ""
    agent_id: str = ""
    reader: str = ""
    title: str = UNOPENED
    title_apart: str = ""
    project: str = ""
    branch: str = ""
    parent: str = ""
    forked_from: str = ""
    started: float | None = None
    ended: float | None = None
    modified: int = 0  # when its transcript was last written, in nanoseconds
    size: int = 0  # of its source files
    pages: int = 0  # none if it cannot be opened
    errors: int = 0
    sealed: int = 0
    gate: str = ""  # the version that `sealed` and the words above are from
    concealment: str = ""
    known: str = ""  # the state of the values that are masked everywhere, when it was described
    decided: bool = False  # its journal is not empty
    place: str = ""  # this and the next two are as in `Identity`
    began: float | None = None
    story: bytes = b""

    @property
    def folder(self) -> Path:
        return shelf.library() / self.id

    @property
    def identity(self) -> Identity:
        return Identity(
            agent=self.agent,
            agent_id=self.agent_id,
            parent=self.parent,
            place=self.place,
            began=self.began,
            story=self.story,
        )
