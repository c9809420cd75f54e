"""All that a session recorded of each file, whether a file tool or a shell command did it."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property

from cdbsh.analysis.files.effects.commands import CommandEffect, command_effects
from cdbsh.analysis.files.effects.git import GitEffects
from cdbsh.analysis.files.effects.timeline import SideEffects
from cdbsh.analysis.files.touched import TouchedFile, file_named, tidy_path, touched_files, with_folders
from cdbsh.analysis.steps import step_end
from cdbsh.core.errors import SealedError
from cdbsh.core.pages import FileFact, Page
from cdbsh.image.safe import Image


class FileRecords:
    def __init__(self, image: Image) -> None:
        self.image = image
        self.files = touched_files(image)
        effects = image.analysis(command_effects)  # shared with others, so the suspects that grow here are copies
        self._commands = {effect.call.number: effect._replace(suspected=set(effect.suspected)) for effect in effects}
        self._facts: dict[int, dict[str, list[FileFact]]] = {}  # by page and path
        self._held: defaultdict[str, set[str]] = defaultdict(set)  # the files used so far, by each folder above them
        self._may_make_files = {number for number, effect in self._commands.items() if effect.suspected}
        self._add_commands()

    @cached_property
    def side_effects(self) -> SideEffects:
        return SideEffects(self.image, self._commands)

    @property
    def git(self) -> GitEffects:
        return self.image.analysis(GitEffects)

    @property
    def changed(self) -> list[TouchedFile]:
        return [file for file in self.files.values() if file.edits]

    def find(self, name: str) -> TouchedFile:
        return file_named(self.files, name, self.image.cwd)

    def facts(self, page: Page, file: TouchedFile) -> list[FileFact]:
        """What a page recorded of one file. A move is a fact of both its ends. Raises SealedError."""
        by_path = self._facts.get(page.number)
        if by_path is None:
            if page.facts is None:
                return []
            by_path = defaultdict(list)
            for fact in map(self._tidied, self.image.facts(page)):
                for path in fact.paths:
                    by_path[path].append(fact)
            if len(by_path) > 1:  # or else one patch to many files would be read once for each
                self._facts[page.number] = by_path
        return by_path.get(file.path, [])

    def moved_from(self, call: Page, file: TouchedFile) -> TouchedFile | None:
        """The file that a call moved to this one's path."""
        with suppress(SealedError):
            moves = [fact for fact in self.facts(call, file) if fact.verb == "move" and fact.path != file.path]
            return self.files.get(moves[-1].path) if moves else None
        return None

    def removes(self, call: Page, file: TouchedFile) -> bool:
        """Whether the last thing that a call did to a file was to delete it or move it away."""
        with suppress(SealedError):
            return any(
                fact.verb in ("delete", "move") and fact.path == file.path for fact in self.facts(call, file)[-1:]
            )
        return False

    def only_deletes(self, call: int) -> bool:
        """Whether all that a command is suspected of is deleting more."""
        return call not in self._may_make_files

    def is_suspected_by_name(self, call: Page, file: TouchedFile) -> bool:
        effect = self._commands.get(call.number)
        return effect is not None and file.name in effect.suspected

    def is_rewrite(self, call: Page, file: TouchedFile) -> bool:
        effect = self._commands.get(call.number)
        return effect is not None and any(tidy_path(path, self.image.cwd) == file.path for path in effect.rewritten)

    def _tidied(self, fact: FileFact) -> FileFact:
        fact = fact._replace(path=tidy_path(fact.path, self.image.cwd))
        return fact._replace(text=tidy_path(fact.text, self.image.cwd)) if fact.verb == "move" else fact

    def _add_commands(self) -> None:
        uses = defaultdict(list)
        for file in self.files.values():
            for call in file.reads + file.edits:
                uses[call].append(file.path)
        for number in sorted(uses.keys() | self._commands.keys()):
            for path in uses.get(number, ()):
                self._hold(path)
            if effect := self._commands.get(number):
                for fact in effect.facts:
                    self._add_fact(effect, self._tidied(fact))
        self._add_rewrites()
        for file in self.files.values():
            file.reads.sort()
            file.edits.sort()

    def _add_rewrites(self) -> None:
        """So that a file which only `sed -i` changed counts as changed. For any other, that stays a suspect."""
        edited = {file.path for file in self.changed}
        for number, effect in self._commands.items():
            for path in dict.fromkeys(tidy_path(path, self.image.cwd) for path in effect.rewritten):
                if path not in edited:
                    self.files.setdefault(path, TouchedFile(path=path, reads=[], edits=[])).edits.append(number)

    def _add_fact(self, effect: CommandEffect, fact: FileFact) -> None:
        if fact.verb in ("delete", "move"):
            # It may name a folder, or files that no step has shown. Only those that were used can be followed.
            paths = sorted(path for path in self._held.pop(fact.path, ()) if path in self._held or path == fact.path)
            for path in paths:
                self._held.pop(path, None)
            if paths != [fact.path]:
                if fact.verb == "move":
                    self._may_make_files.add(effect.call.number)
                effect.suspected.update(path.rpartition("/")[2] for path in fact.paths)
            if fact.verb == "delete":
                for path in paths:
                    self._record(effect.call, fact._replace(path=path))
            if fact.verb == "delete" or paths != [fact.path]:
                return
        self._record(effect.call, fact)
        self._hold(fact.paths[-1])

    def _record(self, call: Page, fact: FileFact) -> None:
        page = step_end(self.image, call) if fact.verb == "read" else call.number
        for path in fact.paths:
            file = self.files.setdefault(path, TouchedFile(path=path, reads=[], edits=[]))
            calls = file.reads if fact.verb == "read" else file.edits
            if calls[-1:] != [call.number]:
                calls.append(call.number)
            self._facts.setdefault(page, {}).setdefault(path, []).append(fact)

    def _hold(self, path: str) -> None:
        if path not in self._held.get(path, ()):
            for place in with_folders(path):
                self._held[place].add(path)
