"""Scripts, and which rc files may run."""

import os
from collections.abc import Iterable, Iterator
from hashlib import sha256
from itertools import chain
from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.system import files
from cdbsh.system.home import home

RC_NAME = ".cdbrc"


def lines_of(content: bytes, name: object) -> list[str]:
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise CdbshError(f"{name} is not UTF-8 text (UTF-16, perhaps); save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n").split("\n")


def statements(lines: Iterable[str], more: Iterable[str] = ()) -> Iterator[str]:
    """The commands among some lines. A `define`, up to its `end`, is one, and may run on into `more`."""
    commands = _commands(lines)
    for line in commands:
        if line.split()[:-1] == ["define"]:
            for following in chain(commands, _commands(more)):
                line += f"\n{following}"
                if following == "end":
                    break
        yield line


def _commands(lines: Iterable[str]) -> Iterator[str]:
    return (line for line in map(str.strip, lines) if line and not line.startswith("#"))


def rc_files() -> Iterator[tuple[Path, bytes | None]]:
    """Each rc file with its content, or None if it is not approved: the agent under study could have written it."""
    own, local = Path.home() / RC_NAME, Path(RC_NAME)
    if own.is_file():
        yield own, own.read_bytes()
    if local.is_file() and not (own.is_file() and local.samefile(own)):
        content, approval = local.read_bytes(), _approval(local)
        yield local, content if approval.is_file() and approval.read_bytes() == sha256(content).digest() else None


def approve(file: Path, content: bytes) -> None:
    files.make_folder(_approval(file).parent)
    files.write(_approval(file), sha256(content).digest())


def _approval(file: Path) -> Path:
    # The folder is resolved and the name is not, so a link to an approved file is not itself approved.
    return home() / "allowed" / sha256(os.fsencode(file.absolute().parent.resolve() / file.name)).hexdigest()
