"""What the ways of starting an agent share."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from cdbsh.core.errors import CdbshError
from cdbsh.live.gateway.upstream import Upstream


class Launch(NamedTuple):
    arguments: list[str]
    variables: dict[str, str]  # to add to the environment


class Rerouting(NamedTuple):
    usual: Callable[[], Upstream]  # finds where the agent would have gone
    through: Callable[[str, Path], Launch]  # from the gateway's URL, and a private folder that lasts as long


class GivenOption(NamedTuple):
    value: str
    start: int  # among the arguments
    end: int


def options(arguments: Sequence[str], *names: str) -> Iterator[GivenOption]:
    """Each use of an option that takes a value: `--name VALUE`, `--name=VALUE`, `-n VALUE` or `-nVALUE`."""
    for index, argument in enumerate(arguments):
        if argument == "--":
            return
        for name in names:
            joined = f"{name}=" if name.startswith("--") else name
            if argument == name and index + 1 < len(arguments):
                yield GivenOption(value=arguments[index + 1], start=index, end=index + 2)
            elif argument.startswith(joined):
                yield GivenOption(value=argument.removeprefix(joined).removeprefix("="), start=index, end=index + 1)


def settings_in(file: Path, parse: Callable[[str], Any] = json.loads) -> dict[str, Any]:
    """Empty if there is no such file."""
    try:
        text = file.read_text("utf-8-sig")
        settings = parse(text) if text.strip() else {}
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except ValueError:
        settings = None
    if not isinstance(settings, dict):
        raise CdbshError(f"{file} cannot be parsed, so it is unknown where the agent would connect; repair it")
    return settings


def untrusted(file: Path) -> CdbshError:
    """A project that the agent does not trust yet must not get to say where the person's key goes."""
    return CdbshError(f"{file} names an address for the API; if you trust it, give that address with --upstream")
