"""Where a call's command starts."""

import re

from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.places import joined, moved_to
from cdbsh.analysis.steps import open_text, step_end
from cdbsh.core.pages import UNKNOWN_FOLDER, Page
from cdbsh.image.safe import Image

_FOLDER_ARGUMENT = r"(?m)^(?:workdir|working_directory|dir_path|directory): (.+)$"


def own_folder(image: Image, call: Page, command: str) -> str:
    """The folder that was recorded with a call, if one was."""
    if call.folder is not None:
        return call.folder
    # An older table has no folders, so the call's own text is all that there is.
    named = re.search(_FOLDER_ARGUMENT, (open_text(image, call) or "").replace(command, ""))
    return named[1] if named else ""


class StartFolders:
    """Some agents' shells stay where a `cd` left them, and some go back. So after one, only a record is trusted."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self._home = joined(".", image.cwd)
        self._strayed: set[str] = set()  # the threads whose shell may be away from home
        self._moving_until: dict[str, int] = {}  # by thread: the result of its last call that changed folder

    def start_of(self, call: Page, command: str) -> str:
        """Ask it of each call in turn."""
        recorded = own_folder(self._image, call, command)
        if call.number < self._moving_until.get(call.thread, -1):
            start = UNKNOWN_FOLDER  # it was sent along with that call, and so was recorded before the move
        elif recorded:
            start = joined(self._home, recorded)
        else:
            start = UNKNOWN_FOLDER if call.thread in self._strayed else self._home
        if invocations := parse(command).invocations:
            last = invocations[-1]
            self._note(call, start, end=joined(start, moved_to(last, last.folder)), was_recorded=bool(recorded))
        return start

    def _note(self, call: Page, start: str, end: str, was_recorded: bool) -> None:
        if end != start:
            self._moving_until[call.thread] = step_end(self._image, call)
        if was_recorded:
            return
        if end == self._home:
            self._strayed.discard(call.thread)
        else:
            self._strayed.add(call.thread)
