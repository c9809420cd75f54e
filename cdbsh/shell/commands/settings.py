"""`set` and `show`."""

from collections.abc import Iterator
from typing import Annotated, Any, NamedTuple

from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.framework.declare import Param, command
from cdbsh.framework.registry import suggestion
from cdbsh.framework.settings import SETTINGS
from cdbsh.render.answers import Notice
from cdbsh.render.blocks import Block, Grid, dim, left, wrapped
from cdbsh.shell.dispatch import Shell


class Settings(NamedTuple):
    settings: dict[str, Any]

    def show(self) -> Iterator[Block]:
        rows = [(name, spell_setting(value), dim(SETTINGS[name].help)) for name, value in self.settings.items()]
        yield Grid((left(), left(), wrapped()), rows)


def spell_setting(value: object) -> str:
    return "on" if value is True else "off" if value is False else str(value)


def _setting(word: str) -> str:
    matching = [name for name in SETTINGS if name.startswith(word)]
    if len(matching) != 1:
        raise CdbshError(f"there is no setting '{word[:40]}'{suggestion(word, list(SETTINGS))} `show` lists them")
    return matching[0]


@command("set budget 4000")
def set_(
    shell: Shell,
    name: Annotated[str, Param("SETTING", "a setting", completes="setting")],
    value: Annotated[str, Param("VALUE", "its new value")],
) -> Notice:
    """Change a setting, until the shell ends. Put it in ~/.cdbrc to keep it."""
    name = _setting(name)
    try:
        shell.settings[name] = SETTINGS[name].parse(value)
    except ValueError as error:
        raise UsageError(f"{name} must be {error}, not '{value[:40]}'") from None
    return Notice()


@command("show budget")
def show(shell: Shell, name: Annotated[str, Param("SETTING", "a setting", completes="setting")] = "") -> Settings:
    """Show one setting, or all of them."""
    names = [_setting(name)] if name else list(SETTINGS)
    return Settings({one: shell.settings[one] for one in names})
