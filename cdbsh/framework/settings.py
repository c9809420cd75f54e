"""What `set` can change."""

from collections.abc import Callable
from typing import Any, NamedTuple

from cdbsh.framework.params import natural, positive
from cdbsh.system import plugins


class Setting(NamedTuple):
    default: Any
    parse: Callable[[str], Any]
    help: str


def switch(text: str) -> bool:
    if text not in ("on", "off"):
        raise ValueError("on or off")
    return text == "on"


def ranker_name(text: str) -> str:

    plugins.load("ranker", text)
    return text


SETTINGS = {
    "budget": Setting(2000, positive, "tokens for `ws`, `search` and `handoff`"),
    "view-budget": Setting(8000, positive, "tokens for `view`"),
    "ranker": Setting("bm25", ranker_name, "what ranks a working set"),
    "pager": Setting(True, switch, "show long output through $PAGER"),
    "color": Setting(True, switch, "use colour at a terminal, unless NO_COLOR is set"),
    "width": Setting(0, natural, "columns to fit tables to; 0 is the terminal's, and no limit in a pipe"),
}
