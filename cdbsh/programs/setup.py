"""Set cdbsh up."""

from pathlib import Path
from typing import Annotated

from cdbsh.commands._declare import Param, command
from cdbsh.commands._params import file_name
from cdbsh.core.text import counted
from cdbsh.core.view import Said
from cdbsh.shell import scripts
from cdbsh.shell.dispatch import Shell


@command("cdbsh allow")
def allow(
    shell: Shell,
    file: Annotated[Path, Param("FILE", "an rc file; by default ./.cdbrc", file_name, completes="file")] = Path(
        scripts.RC_NAME
    ),
) -> Said:
    """Approve a .cdbrc as it is now, by path and content."""
    content = file.read_bytes()
    commands = list(scripts.statements(scripts.lines_of(content, file)))
    scripts.approve(file, content)
    return Said(f"Approved {file.absolute()}, with {counted(len(commands), 'command')}, until it changes.")
