"""The options that choose sessions of the library."""

import time
from collections.abc import Sequence
from typing import Annotated

from cdbsh.framework.declare import Param
from cdbsh.library.catalog import Catalog
from cdbsh.library.listing import Listed

DAY_SECONDS = 86_400


def _day(text: str) -> float:
    if text[:-1].isdecimal() and text[-1] in "dw" and len(text) < 7:
        return time.time() - int(text[:-1]) * DAY_SECONDS * (7 if text[-1] == "w" else 1)
    try:
        return time.mktime(time.strptime(text, "%Y-%m-%d"))
    except (OverflowError, ValueError):
        raise ValueError("a date such as 2026-03-09, or an age such as 3d or 2w") from None


OnlyProject = Annotated[
    Sequence[str], Param("TEXT", "only sessions whose folder has this in its path", short="p", repeat=True)
]
OnlyAgent = Annotated[
    Sequence[str], Param("AGENT", "only this agent's sessions, such as codex", short="a", repeat=True)
]
Since = Annotated[float | None, Param("DATE", "only sessions active on or after this: 2026-03-09, 3d, 2w", parse=_day)]
Until = Annotated[float | None, Param("DATE", "only sessions that began on or before this day", parse=_day)]


def chosen(
    catalog: Catalog, projects: Sequence[str], agents: Sequence[str], since: float | None, until: float | None
) -> list[Listed]:
    before = None if until is None else until + DAY_SECONDS
    return catalog.newest_first(projects=projects, agents=agents, since=since, before=before)
