"""Where a call's command starts."""

import re

from cdbsh.analysis.steps import open_text
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image

_FOLDER_ARGUMENT = r"(?m)^(?:workdir|working_directory|dir_path|directory): (.+)$"


def own_folder(image: Image, call: Page, command: str) -> str:
    """The folder that was recorded with a call, if one was."""
    if call.folder is not None:
        return call.folder
    # An older table has no folders, so the call's own text is all that there is.
    named = re.search(_FOLDER_ARGUMENT, (open_text(image, call) or "").replace(command, ""))
    return named[1] if named else ""
