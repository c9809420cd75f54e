"""What several detectors need to know of a session, each worked out once."""

from bisect import bisect_left, bisect_right
from functools import cached_property

from cdbsh.analysis.findings.actions import Deed, actions
from cdbsh.analysis.findings.executions import Execution, executions
from cdbsh.analysis.findings.fates import Fate, fates
from cdbsh.analysis.findings.runs import Run, runs
from cdbsh.analysis.shell.labels import label
from cdbsh.analysis.steps import NEVER_RAN, SEALED, command_of, is_answer_to_the_agent, open_text, succeeded
from cdbsh.core.pages import MAIN, Page
from cdbsh.image.safe import Image
from cdbsh.text.display import abridged


class Dossier:
    def __init__(self, image: Image) -> None:
        self.image = image

    @cached_property
    def executions(self) -> list[Execution]:
        return self.image.analysis(executions)

    @cached_property
    def runs(self) -> list[Run]:
        return self.image.analysis(runs)

    @cached_property
    def fates(self) -> list[Fate]:
        return self.image.analysis(fates)

    @cached_property
    def deeds(self) -> list[Deed]:
        return self.image.analysis(actions)

    @cached_property
    def last_deletions(self) -> dict[str, int]:
        """For each file's name, the last call that deleted such a file."""
        deletions = (deed for deed in self.deeds if deed.risk == "delete" and deed.outcome not in NEVER_RAN)
        return {path.rpartition("/")[2]: deed.page for deed in deletions for path in deed.targets}

    @cached_property
    def prompts(self) -> list[Page]:
        """The person's own, and not what a parent agent told a subagent."""
        return [page for page in self.image.pages if page.is_request]

    @cached_property
    def answers(self) -> list[Page]:
        return list(filter(is_answer_to_the_agent, self.image.pages))

    @cached_property
    def replies(self) -> list[Page]:
        return [page for page in self.image.pages if page.kind == "reply" and page.thread == MAIN]

    @cached_property
    def edits(self) -> list[Page]:
        """The calls that changed files."""
        calls = (page for page in self.image.pages if page.kind == "call" and page.action == "edit")
        return [call for call in calls if succeeded(self.image, call)]

    def deeds_within(self, start: int, end: int) -> list[Deed]:
        """From the page `start`, and before the page `end`."""
        first, last = (bisect_left(self.deeds, page, key=lambda deed: deed.page) for page in (start, end))
        return self.deeds[first:last]

    def text(self, page: Page) -> str:
        """Empty if it is withheld."""
        return open_text(self.image, page) or ""

    def name(self, call: Page) -> str:
        """A few words for a call: its command, or its tool and what that was used on."""
        if call.number in self.image.withheld:
            return SEALED
        if command := command_of(self.image, call):
            return abridged(label(command))
        if not call.action:
            return call.tool
        return abridged(f"{call.tool} {call.label.rpartition('/')[2] if call.paths else call.label}")


def between(pages: list[Page], after: int, before: int) -> list[Page]:
    """Those of some ordered pages that lie strictly between two numbers."""
    return pages[bisect_right(pages, after, key=_number) : bisect_left(pages, before, key=_number)]


def last_before(pages: list[Page], before: int, count: int = 1) -> list[Page]:
    end = bisect_left(pages, before, key=_number)
    return pages[max(0, end - count) : end]


def _number(page: Page) -> int:
    return page.number
