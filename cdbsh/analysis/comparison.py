"""Where two runs of an agent first did something different."""

from collections.abc import Hashable
from itertools import zip_longest
from typing import NamedTuple

from cdbsh.analysis.files.touched import paths_of
from cdbsh.analysis.steps import command_of, open_text
from cdbsh.core.pages import MAIN, Page
from cdbsh.image.safe import Image


class Parting(NamedTuple):
    shared_steps: int
    here: Page | None  # None where that run had ended
    there: Page | None


def parting(here: Image, there: Image) -> Parting | None:
    """The first prompt or call that differs. None if there is none. The model's wording is not compared."""
    for shared, (ours, theirs) in enumerate(zip_longest(_steps(here), _steps(there))):
        if ours is None or theirs is None or _gist(here, ours) != _gist(there, theirs):
            return Parting(shared, ours, theirs)
    return None


def _steps(image: Image) -> list[Page]:
    return [
        page for page in image.pages if page.kind in ("prompt", "call") and page.thread == MAIN and not page.rewound
    ]


def _gist(image: Image, step: Page) -> Hashable:
    """The same for the same step in another folder and, as far as can be told, by another agent."""
    if step.action == "read" and step.paths:
        return step.action, tuple(paths_of(image, step))
    text = (command_of(image, step) if step.action == "run" else None) or open_text(image, step)
    if text is None:
        return step.digest
    return step.action or step.tool, " ".join((text.replace(image.cwd, ".") if image.cwd else text).split())
