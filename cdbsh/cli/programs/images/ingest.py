"""`cdbsh ingest`: one transcript's image."""

from pathlib import Path
from typing import Annotated

from cdbsh.cli.params import OutputFolder
from cdbsh.commands.pages import info
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import file_name
from cdbsh.image.format.swap import DEFAULT_STORE
from cdbsh.image.ingest import writer
from cdbsh.library.shelf import places
from cdbsh.render.answers import Answer
from cdbsh.shell.dispatch import Shell
from cdbsh.system.waiting import working


@command("cdbsh ingest session.jsonl -o img")
@working()
def ingest(
    shell: Shell,
    transcript: Annotated[Path, Param("TRANSCRIPT", "a file, a pipe or STORE#ID", parse=file_name, completes="file")],
    *,
    output: OutputFolder,
) -> Answer[info.Info]:
    """Write one transcript's image to a folder.

    The folder must be new, empty, or an image, whose journal is then kept.
    """
    reading = places.piped(transcript) if places.is_pipe(transcript) else places.opened(places.named(str(transcript)))
    with reading as opened:
        writer.ingest_transcript(opened, output, shell.gate, shell.store or DEFAULT_STORE)
    shell.attach(str(output))
    return info.info_storage(shell)
