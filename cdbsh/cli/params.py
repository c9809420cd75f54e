"""Parameters that several programs share."""

from pathlib import Path
from typing import Annotated

from cdbsh.framework.declare import Param
from cdbsh.framework.params import file_name

OutputFolder = Annotated[Path, Param("DIR", "the folder to write", parse=file_name, short="o", completes="file")]
Target = Annotated[str, Param("TARGET", "a transcript, an image's folder, a session's id, or last", completes="file")]
OutputFile = Annotated[
    Path, Param("FILE", "the copy to write; side files go beside it", parse=file_name, short="o", completes="file")
]
