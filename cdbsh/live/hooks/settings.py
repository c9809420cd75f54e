"""Putting our hooks into an agent's settings, and taking them out again."""

import json
import re
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Any

from cdbsh.core.errors import CdbshError, GateError
from cdbsh.live.hooks.dialect import Dialect, Json, dialect_of
from cdbsh.live.hooks.entry import Hook
from cdbsh.system import files, home

_OURS = r" -m cdbsh hook \w+"


def install(hook: Hook) -> bool:
    """Whether anything had to change."""
    dialect = dialect_of(hook.agent)
    settings = _Settings(dialect)
    own_files = dialect.own_files(hook.program)
    if not settings.has_our_hooks:
        _note_what_is_there(dialect, settings, list(own_files))
    for name, moment in dialect.moments.items():
        settings.put(name, dialect.handler(moment, shlex.join(hook.program)))
    outdated = {file: text for file, text in own_files.items() if not file.is_file() or file.read_text() != text}
    for file, text in outdated.items():
        files.write(files.make_folder(file.parent) / file.name, text.encode())
    return settings.save() or bool(outdated)


def uninstall(agent: str) -> bool:
    """Whether there was anything to take out."""
    dialect = dialect_of(agent)
    settings = _Settings(dialect)
    was_there = _what_was_there(dialect)
    had_hooks = settings.has_our_hooks
    own_files = list(dialect.own_files([]))
    written = [file for file in own_files if file.exists()]
    if had_hooks:
        settings.take_out(kept=was_there)
        if settings.values or str(settings.file) in was_there or dialect.settings_file().is_symlink():
            settings.save()
        else:
            written.append(settings.file)
    for file in written:
        file.unlink()
    for folder in _folders(dialect, own_files):
        if written and str(folder) not in was_there:
            with suppress(OSError):  # the person, or the agent, has put something in it
                folder.rmdir()
    _receipt(dialect).unlink(missing_ok=True)
    return had_hooks or bool(written)


def installed_command(dialect: Dialect) -> str:
    """What the agent will run on a result, as the file now has it."""
    settings = _Settings(dialect)
    if switch := dialect.switch_that_is_off(settings.values):
        raise GateError(f"the hooks are in place, but `{switch}` in {settings.file} turns them off; take it out")
    groups = settings.events[dialect.result_event]
    return str(next(one["command"] for group in groups for one in _handlers(group) if _is_ours(one)))


class _Settings:
    def __init__(self, dialect: Dialect) -> None:
        self.file = dialect.settings_file().resolve()  # a link into someone's dotfiles stays one
        self._saved = self.file.read_bytes() if self.file.exists() else b""
        self.values = self._parsed()

    @property
    def events(self) -> dict[str, Any]:
        events: dict[str, Any] = self.values.get("hooks", {})
        return events

    @property
    def has_our_hooks(self) -> bool:
        return any(map(_holds_ours, self.events.values()))

    def put(self, event: str, handler: Json) -> None:
        """An earlier one is replaced where it stands, since Codex knows the hooks that it trusts by their places."""
        groups = self.values.setdefault("hooks", {}).setdefault(event, [])
        if not isinstance(groups, list):
            raise self._refusal(f"its hooks.{event} is not a list")
        if not _holds_ours(groups):
            groups.append({"hooks": [handler]})
        for handlers in map(_handlers, groups):
            handlers[:] = [handler if _is_ours(one) else one for one in handlers]

    def take_out(self, kept: list[str]) -> None:
        """Along with what that leaves empty, unless it is named in `kept`."""
        for event, groups in list(self.events.items()):
            if not _holds_ours(groups):
                continue
            groups[:] = [group for group in groups if not _handlers(group) or not all(map(_is_ours, _handlers(group)))]
            for handlers in map(_handlers, groups):
                handlers[:] = [one for one in handlers if not _is_ours(one)]
            if not groups and f"hooks.{event}" not in kept:
                del self.events[event]
        if not self.events and "hooks" not in kept:
            del self.values["hooks"]

    def save(self) -> bool:
        """Whether anything had changed. The file keeps its indent, its line ends and its permissions."""
        if self.values == self._parsed():
            return False
        indent = re.search(rb"\n([ \t]+)", self._saved)
        text = json.dumps(self.values, indent=indent[1].decode() if indent else 2, ensure_ascii=False)
        text += "\n" if self._saved.endswith(b"\n") or not self._saved else ""
        data = text.replace("\n", "\r\n" if b"\r\n" in self._saved else "\n").encode(errors="backslashreplace")
        mode = self.file.stat().st_mode if self.file.exists() else 0o600
        files.write(files.make_folder(self.file.parent) / self.file.name, data)
        self.file.chmod(mode)
        return True

    def _parsed(self) -> Json:
        try:
            values = json.loads(self._saved) if self._saved.strip() else {}
        except json.JSONDecodeError as error:
            raise self._refusal(
                f"line {error.lineno} is not plain JSON, which has no comments or last commas"
            ) from None
        except (RecursionError, ValueError):
            raise self._refusal("it is not JSON in UTF-8") from None
        if not isinstance(values, dict) or not isinstance(values.get("hooks", {}), dict):
            raise self._refusal("it, or its `hooks`, is not a JSON object")
        return values

    def _refusal(self, cause: str) -> CdbshError:
        return CdbshError(f"{self.file} was left as it is: {cause}; mend it, and try again")


def _handlers(group: Any) -> list[Any]:
    handlers = group.get("hooks") if isinstance(group, dict) else None
    return handlers if isinstance(handlers, list) else []


def _is_ours(handler: Any) -> bool:
    return isinstance(handler, dict) and re.search(_OURS, str(handler.get("command"))) is not None


def _holds_ours(groups: Any) -> bool:
    return isinstance(groups, list) and any(_is_ours(one) for group in groups for one in _handlers(group))


def _folders(dialect: Dialect, own_files: list[Path]) -> list[Path]:
    """Those that `install` may have to make, the innermost first."""
    top = dialect.settings_file().parent
    inner = {folder for file in own_files for folder in file.parents if folder.is_relative_to(top)}
    return sorted({top, *inner}, reverse=True)


def _receipt(dialect: Dialect) -> Path:
    return home.home() / "live" / "installed" / files.checksum([bytes(dialect.settings_file())])


def _note_what_is_there(dialect: Dialect, settings: _Settings, own_files: list[Path]) -> None:
    """So that an empty file, folder or list of the person's outlives `uninstall`. No values: they may be keys."""
    names = [str(path) for path in (settings.file, *_folders(dialect, own_files)) if path.exists()]
    if "hooks" in settings.values:
        names += ["hooks", *(f"hooks.{event}" for event in settings.events)]
    files.make_folder(_receipt(dialect).parent)
    files.write(_receipt(dialect), json.dumps(names).encode())


def _what_was_there(dialect: Dialect) -> list[str]:
    with suppress(OSError, ValueError):
        return list(json.loads(_receipt(dialect).read_bytes()))
    return []
