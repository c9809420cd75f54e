"""Writes fixtures/vN, the image and library that all later versions must open: python -m tests.tools.frozen

Run it once, when the format's version goes up. Earlier folders are never written again.
"""

import shutil
import sys
from pathlib import Path

import cdbsh
from cdbsh.gates.chain import Chain
from cdbsh.image.format import table as tables
from cdbsh.image.ingest.writer import ingest_transcript
from cdbsh.library import shelf
from cdbsh.library.catalog import Catalog
from cdbsh.sources.transcript import Transcript
from tests.sessions import DEMO, FIXTURES
from tests.tools.scratch import scratch_home

KEY = bytes(32)
SESSIONS = {DEMO: "/home/dev/demo.jsonl", FIXTURES / "formats/codex.jsonl": "/home/dev/codex.jsonl"}


def write_image(transcript, folder):
    ingest_transcript(Transcript(transcript, origin=SESSIONS[transcript]), folder, Chain())


def freeze(target):
    target.mkdir()
    with scratch_home() as home:
        (home / "state").mkdir()
        (home / "state/key").write_bytes(KEY)
        write_image(DEMO, home / "image")
        session = cdbsh.attach(home / "image")
        session.clear(10, "a made-up password", waive=True)
        session.tombstone(12, "out of date")
        for transcript, origin in SESSIONS.items():
            write_image(transcript, shelf.library() / shelf.id_of(origin))
        with Catalog(Chain()):
            pass
        for folder in (home / "image", shelf.library()):
            shutil.copytree(folder, target / folder.name, ignore=shutil.ignore_patterns("lock"))


if __name__ == "__main__":
    freeze(Path(sys.argv[1]) if sys.argv[1:] else FIXTURES / f"v{tables.VERSION}")
