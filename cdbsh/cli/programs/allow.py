"""`cdbsh allow`: approving an rc file."""

from pathlib import Path
from typing import Annotated

from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import file_name
from cdbsh.render.answers import Notice
from cdbsh.shell import scripts
from cdbsh.shell.dispatch import Shell
from cdbsh.text.wording import counted


@command("cdbsh allow")
def allow(
    shell: Shell,
    file: Annotated[Path, Param("FILE", "an rc file; by default ./.cdbrc", parse=file_name, completes="file")] = Path(
        scripts.RC_NAME
    ),
) -> Notice:
    """Approve a .cdbrc as it is now, by path and content."""
    content = file.read_bytes()
    commands = list(scripts.statements(scripts.lines_of(content, file)))
    scripts.approve(file, content)
    return Notice(f"Approved {file.absolute()}, with {counted(len(commands), 'command')}, until it changes.")
