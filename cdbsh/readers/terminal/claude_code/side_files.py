"""The files beside a session: its subagents' transcripts, and outputs too large for its own."""

import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from pathlib import Path

from cdbsh.sources.source import Source
from cdbsh.sources.transcript import Transcript

_PERSISTED_NAME = re.compile(r"saved to: [^\n]*[/\\]([^/\\\s]+)")


class SideFiles:
    def __init__(self, transcript: Transcript) -> None:
        self._transcript = transcript
        self._by_name: dict[str, Source] = {}
        self._folders: set[str] = set()
        self.relied_on: dict[str, str] = {}  # how each file stood that was asked for, found or not

    def add_folder(self, name: str) -> None:
        if name not in self._folders:
            self._folders.add(name)
            self._by_name |= {source.path.name: source for source in self._transcript.under(name)}

    def add_session(self, session_id: str) -> None:
        """People rename the main file, so each id that it names is looked for too."""
        self.add_folder(session_id)
        folder = self._transcript.folder
        for name in _loose_agents(folder, folder.stat().st_mtime_ns).get(session_id, ()):
            if name != self._transcript.main.name and (source := self._transcript.side(name)):
                self._by_name[name] = source

    def has_agent(self, agent_id: str) -> bool:
        return self._find(f"agent-{agent_id}.jsonl") is not None

    def agents(self) -> Iterator[tuple[str, Source]]:
        for name, source in self._by_name.items():
            if _is_agent(name):
                yield name.removeprefix("agent-").removesuffix(".jsonl"), source

    def call_of(self, agent_id: str) -> str:
        """The id of the call that started a subagent, if that was recorded beside it."""
        source = self._find(f"agent-{agent_id}.meta.json")
        records = source.head(1) if source else []
        return str(records[0].get("toolUseId") or "") if records else ""

    def full_output(self, stub: str) -> Source | None:
        """The recorded path is on its author's machine: only its base name is used, and only beside the session."""
        named = _PERSISTED_NAME.search(stub, 0, 2000)
        return self._find(named[1]) if named else None

    def stand_as(self, relied_on: Mapping[str, str]) -> bool:
        """Whether what an earlier reading made of these files still holds."""
        for name in relied_on:
            if (source := self._find(name)) and name.endswith(".meta.json"):
                source.head(1)  # as that reading did, which notes any damage
        return self.relied_on == relied_on

    def _find(self, name: str) -> Source | None:
        source = self._by_name.get(name)
        may_grow = source is not None and _is_agent(name)  # a subagent's file is read anew each time
        self.relied_on.setdefault(name, "there" if may_grow else str(source and source.stamp))
        return source


def _is_agent(name: str) -> bool:
    return name.startswith("agent-") and name.endswith(".jsonl")


@lru_cache(maxsize=8)
def _loose_agents(folder: Path, modified: int) -> dict[str, list[str]]:
    """The subagent files that 2.0.x left in a project's folder, by session id. `modified` keys the cache."""
    found: dict[str, list[str]] = {}
    for path in sorted(folder.glob("agent-*.jsonl")):
        if path.is_symlink() or not path.is_file():
            continue
        for record in Source(folder, path.name).head(1):
            found.setdefault(str(record.get("sessionId")), []).append(path.name)
    return found
