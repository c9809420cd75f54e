"""A session's findings and actions, kept beside the library so that a second look at it is quick."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cdbsh import __version__
from cdbsh.analysis.findings.actions import Deed
from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.dossier import Dossier
from cdbsh.analysis.findings.ranked import findings_in
from cdbsh.gates import known
from cdbsh.gates.chain import Chain
from cdbsh.image import cache
from cdbsh.image.safe import Image
from cdbsh.library.listing import Listed
from cdbsh.system import files
from cdbsh.system.home import home


class Survey(NamedTuple):
    findings: list[Diagnosis]
    actions: list[Deed]

    @classmethod
    def of(cls, image: Image) -> "Survey":
        dossier = Dossier(image)
        return cls(findings=findings_in(dossier), actions=dossier.deeds)


def survey_file(listed: Listed, gate: Chain) -> Path:
    """A survey quotes pages, so its name changes with everything that decides what they show."""
    stamps = []
    for file in (listed.folder / "table", listed.folder / "journal", home() / "prices.toml"):
        with suppress(OSError):
            status = file.stat()
            stamps.append((file.name, status.st_size, status.st_mtime_ns))
    state = repr((__version__, gate.version, known.state(), stamps))
    return cache.file_for(listed.folder, "survey", files.checksum([state.encode()]))


def recall(file: Path) -> Survey | None:
    import msgspec

    with suppress(OSError, ValueError, msgspec.ValidationError):
        return msgspec.convert(json.loads(file.read_bytes()), Survey)
    return None


def remember(file: Path, survey: Survey) -> None:
    with suppress(OSError):
        cache.make_room(file)
        files.write(file, json.dumps(survey).encode(), durable=False)
