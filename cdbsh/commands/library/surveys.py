"""A session's findings and actions, kept beside the library so that a second look at it is quick."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cdbsh import __version__
from cdbsh.analysis.findings.actions import Deed, actions
from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.ranked import findings
from cdbsh.gates import known
from cdbsh.gates.chain import Chain
from cdbsh.image import cache
from cdbsh.image.safe import Image
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed
from cdbsh.library.search import Search
from cdbsh.system import files
from cdbsh.system.home import home
from cdbsh.system.progress import progress


class Survey(NamedTuple):
    findings: list[Diagnosis]
    actions: list[Deed]

    @classmethod
    def of(cls, image: Image) -> "Survey":
        return cls(findings=image.analysis(findings), actions=image.analysis(actions))


def surveys_of(catalog: Catalog, listed: Sequence[Listed]) -> tuple[dict[str, Survey], list[str]]:
    """By id, and the ids of the images that cannot be opened."""
    known_before = known.state()
    # Named before the images are read, so that a decision made meanwhile leaves no stale survey in force.
    kept = {one.id: _survey_file(one, catalog.gate) for one in listed}
    found = {id: survey for id, file in kept.items() if (survey := _recall(file))}
    missing = [one for one in listed if one.id not in found]
    within = Search(catalog, missing)
    with progress("Analysing") as advance:
        for one, image in within.each_image():
            if one.id in kept:  # and not an earlier version of a session
                found[one.id] = Survey.of(image)
                cache.keep(kept[one.id], json.dumps(found[one.id]).encode())
                if len(missing) > 1:  # the picker asks for one at a time, and a bar would draw over it
                    advance(1, len(missing))
    # A later session may have taught a credential that an earlier one's findings quote.
    return (found, within.damaged) if known.state() == known_before else surveys_of(catalog, listed)


def _survey_file(listed: Listed, gate: Chain) -> Path:
    """A survey quotes pages, so its name changes with everything that decides what they show."""
    stamps = []
    for file in (listed.folder / "table", listed.folder / "journal", home() / "prices.toml"):
        with suppress(OSError):
            status = file.stat()
            stamps.append((file.name, status.st_size, status.st_mtime_ns))
    state = repr((__version__, gate.version, known.state(), stamps))
    return cache.file_for(listed.folder, "survey", files.checksum([state.encode()]))


def _recall(file: Path) -> Survey | None:
    import msgspec

    with suppress(OSError, ValueError, msgspec.ValidationError):
        return msgspec.convert(json.loads(file.read_bytes()), Survey)
    return None
