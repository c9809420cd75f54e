"""The files that a session's tools read and changed, from the page table alone."""

import posixpath
from typing import NamedTuple

from cdbsh.analysis.shell.places import LONGEST_PATH
from cdbsh.analysis.steps import result_of
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image

CANDIDATES_NAMED = 4


class TouchedFile(NamedTuple):
    path: str  # with forward slashes, and relative to the session's folder if it lies in it
    reads: list[int]  # the calls that succeeded
    edits: list[int]

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)


def tidy_path(path: str, cwd: str) -> str:
    """One spelling for each file, however a call wrote it."""
    path, folder = _normal(path), _normal(cwd).rstrip("/") + "/"
    head = path[: len(folder)]
    inside = head.lower() == folder.lower() if cwd[1:2] == ":" else head == folder
    return path[len(folder) :] if cwd and inside else path


def _normal(path: str) -> str:
    path = posixpath.normpath(path.replace("\\", "/"))
    return path[0].upper() + path[1:] if path[1:2] == ":" else path


def with_folders(path: str) -> list[str]:
    """The path, and each folder that holds it."""
    parts = path.split("/") if len(path) <= LONGEST_PATH else [path]
    return [*("/".join(parts[:length]) for length in range(len(parts), 0, -1)), "."]


def paths_of(image: Image, call: Page) -> list[str]:
    return list(dict.fromkeys(tidy_path(path, image.cwd) for path in call.paths))


def touched_files(image: Image) -> dict[str, TouchedFile]:
    """By path, in order of first use."""
    files: dict[str, TouchedFile] = {}
    for call in image.pages:
        result = result_of(image, call)
        # A script can apply a patch and then fail. What its result recorded of the file shows that it did.
        if not call.paths or result is None or (result.error and (call.action != "edit" or result.facts is None)):
            continue
        for path in paths_of(image, call):
            file = files.setdefault(path, TouchedFile(path, [], []))
            (file.edits if call.action == "edit" else file.reads).append(call.number)
    return files


def changed_files(image: Image) -> list[TouchedFile]:
    """By file tools alone. `FileRecords.changed` also has what commands changed."""
    return [file for file in touched_files(image).values() if file.edits]


def file_named(files: dict[str, TouchedFile], name: str, cwd: str) -> TouchedFile:
    """The file with this path, or the only one whose path ends with it."""
    wanted = tidy_path(name, cwd)
    if wanted in files:
        return files[wanted]
    matching = [path for path in files if tidy_path(f"{cwd}/{path}", "").endswith(f"/{wanted}")]
    match matching or [path for path in files if path.lower().endswith(wanted.lower())]:
        case [only]:
            return files[only]
        case []:
            raise CdbshError(f"no tool read or changed a file named '{name[-60:]}'; `files` lists those that were")
        case several:
            more = " or others" if len(several) > CANDIDATES_NAMED else ""
            raise CdbshError(f"'{name}' could be {', '.join(several[:CANDIDATES_NAMED])}{more}; give more of the path")
