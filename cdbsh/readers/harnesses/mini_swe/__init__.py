"""mini-swe-agent: `*.traj.json`, a list of API messages in which a command may be a fenced block of the reply."""

import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.events import Event
from cdbsh.readers.common.copies.stand_ins import user_message
from cdbsh.readers.common.paths import agent_folder
from cdbsh.sources.source import Record
from cdbsh.sources.transcript import Transcript


class MiniSwe:
    def recognises(self, head: Sequence[Mapping[str, Any]]) -> bool:
        return any(str(record.get("trajectory_format")).startswith("mini-swe-agent") for record in head)

    def read(self, transcript: Transcript) -> Iterator[Event]:
        from cdbsh.readers.harnesses.mini_swe.run import MiniRun

        return transcript.main.read(MiniRun().document)

    def history(self) -> Iterator[Path]:
        usual = agent_folder("XDG_CONFIG_HOME", ".config"), Path.home() / "Library/Application Support"
        chosen = os.environ.get("MSWEA_GLOBAL_CONFIG_DIR")
        folders = [Path(chosen)] if chosen else [parent / "mini-swe-agent" for parent in usual]
        for folder in folders:
            yield from folder.glob("last_mini_run.traj.json")

    def stand_in(self, gone: Sequence[Mapping[str, Any]], text: str) -> Record:
        return user_message(text)


PLUGIN = MiniSwe
