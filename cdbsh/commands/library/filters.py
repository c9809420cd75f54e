"""The options that choose sessions of the library."""

import time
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


OnlyProject = Annotated[str, Param("TEXT", "only sessions whose folder has this in its path", short="p")]
OnlyAgent = Annotated[str, Param("AGENT", "only this agent's sessions, such as codex", short="a")]
Since = Annotated[float | None, Param("DATE", "only sessions active on or after this: 2026-03-09, 3d, 2w", parse=_day)]
Until = Annotated[float | None, Param("DATE", "only sessions that began on or before this day", parse=_day)]


def chosen(catalog: Catalog, project: str, agent: str, since: float | None, until: float | None) -> list[Listed]:
    return [
        listed
        for listed in catalog.newest_first()
        if project.lower() in listed.project.lower()
        and listed.agent.startswith(agent.lower())
        and (since is None or (listed.ended or 0) >= since)
        and (until is None or (listed.started or 0) < until + DAY_SECONDS)
    ]
