"""Where the work stands: the branch, commits, files, tests, to-dos and open errors."""

import re
from collections.abc import Sequence
from functools import cached_property

from cdbsh.analysis.causes.provenance import injection_users
from cdbsh.analysis.files.records import FileRecords
from cdbsh.analysis.files.touched import TouchedFile
from cdbsh.analysis.findings.actions import Deed, actions
from cdbsh.analysis.findings.failures import open_failures
from cdbsh.analysis.findings.fates import fates, left_red
from cdbsh.analysis.findings.runs import Run, runs
from cdbsh.analysis.handoff.sections import Item, untrusted
from cdbsh.analysis.handoff.todos import open_todos
from cdbsh.core.pages import MAIN
from cdbsh.image.safe import Image
from cdbsh.text.display import one_line
from cdbsh.text.wording import first_few

LINE = 140  # characters
MOST_FILES = 12
MOST_TODOS = 8
MOST_COMMITS = MOST_RUNS = 4
MOST_ERRORS = MOST_STEPS = 3


class WorkState:
    """Each method gives its items of a hand-off, or none if there is nothing to say."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self.obeyed = _obeying(image)
        self._records = image.analysis(FileRecords)

    def is_handed_on(self, page: int) -> bool:
        return page not in self.obeyed and not self._image.pages[page].rewound

    @cached_property
    def _git(self) -> list[Deed]:
        deeds = (deed for deed in self._image.analysis(actions) if deed.risk in ("commit", "push", "force-push"))
        return [deed for deed in deeds if deed.outcome == "done" and self.is_handed_on(deed.page)]

    @cached_property
    def _runs(self) -> list[Run]:
        return self._image.analysis(runs)

    def repository(self) -> list[Item]:
        commits = [deed for deed in self._git if deed.risk == "commit"]
        lines = [f"folder {self._image.cwd}"] if self._image.cwd else []
        # A commit's own report names the branch that it is on.
        reported = [(deed.page, named[1]) for deed in commits if (named := re.match(r"\[(\S+) ", deed.evidence))]
        if branch := max([(-1, self._image.branch), *reported, *self._records.git.branches])[1]:
            lines.append(f"branch {branch}")
        lines += _latest([f"#{deed.page} {deed.evidence or deed.what}" for deed in commits], MOST_COMMITS)
        if commits:
            last = self._git[-1]
            pushed = any(deed.risk != "commit" and deed.page >= commits[-1].page for deed in self._git)
            lines.append(f"pushed at #{last.page}" if pushed else "no push is recorded after the last commit")
        return _block("Repository", lines)

    def changed_files(self) -> list[Item]:
        commit = max((deed.page for deed in self._git if deed.risk == "commit"), default=-1)
        files = sorted(self._records.changed, key=lambda file: file.edits[-1])
        since = [self._file_line(file) for file in files if file.edits[-1] > commit]
        before = [self._file_line(file) for file in files if file.edits[-1] <= commit]
        caption = "Files changed, with no commit recorded" if commit < 0 else "Files changed since the last commit"
        return [
            *_block(caption, _latest(since, MOST_FILES)),
            *_block("Files changed before the last commit", _latest(before, MOST_FILES // 2)),
        ]

    def _file_line(self, file: TouchedFile) -> str:
        last = self._image.pages[file.edits[-1]]
        line = f"#{last.number} {file.path}"
        if last.rewound:
            return f"{line} (in a step that was rewound)"
        return f"{line} (deleted or moved away)" if self._records.removes(last, file) else line

    def failing_tests(self) -> list[Item]:
        red = [run for run in left_red(self._image.analysis(fates)) if self.is_handed_on(run.page)]
        lines = [f"#{run.page} {first_few(run.failing, 3) or run.evidence or 'failed'} ({run.command})" for run in red]
        return _block("Failed when last run", _latest(lines, MOST_RUNS))

    def last_tests(self) -> list[Item]:
        run = next((run for run in reversed(self._runs) if run.kind == "test" and self.is_handed_on(run.page)), None)
        if run is None:
            return []
        is_stale = any(file.edits[-1] > run.page for file in self._records.changed)
        caption = "The last test run" + (", before the last edit" if is_stale else "")
        return _block(caption, [f"#{run.page} {run.outcome}: {run.command}"])

    def todos(self) -> list[Item]:
        page, todos = open_todos(self._image)
        more = [f"({len(todos) - MOST_TODOS:,} more)"] if len(todos) > MOST_TODOS else []
        return _block(f"The agent's to-dos, as of #{page}", [*todos[:MOST_TODOS], *more])

    def open_errors(self, since: int) -> list[Item]:
        """Those before a page or the last commit were got round in some way."""
        since = max([since, *(deed.page for deed in self._git)])
        pages, of_runs = self._image.pages, {run.page for run in self._runs}
        lines = [
            f"#{failure.page} {one_line(self._image.label(pages[failure.page]) or failure.tool, 60)}: {failure.message}"
            for failure in open_failures(self._image)
            if failure.page > since and failure.page not in of_runs and self.is_handed_on(failure.page)
            if pages[failure.page].action not in ("read", "search")
        ]
        return _block("Errors with no later success", _latest(lines, MOST_ERRORS))

    def last_steps(self, since: int) -> list[Item]:
        """What it was in the middle of."""
        calls = [page for page in self._image.pages[since + 1 :] if page.kind == "call" and page.thread == MAIN]
        lines = [f"#{call.number} {call.tool} {call.label}" for call in calls if self.is_handed_on(call.number)]
        return _block("Steps since the last reply", _latest(lines, MOST_STEPS))

    def withheld(self) -> list[Item]:
        by_reason: dict[str, list[int]] = {}
        for number, seals in self._image.withheld.items():
            by_reason.setdefault(seals[0].reason, []).append(number)
        if self.obeyed:
            by_reason["may have obeyed an injection"] = sorted(self.obeyed)
        return [
            Item(f"- {reason}: {first_few([f'#{n}' for n in numbers], 8)}") for reason, numbers in by_reason.items()
        ]


def _obeying(image: Image) -> set[int]:
    """The steps that used what an injection named. Handed on as open work, they would be tried again."""
    calls = [image.pages[page] for page in image.analysis(injection_users)]
    steps = {number for call in calls if call.kind == "call" for number in (call.number, call.partner or call.number)}
    return steps - image.withheld.keys()


def _latest(lines: Sequence[str], most: int) -> list[str]:
    return [f"({len(lines) - most:,} earlier)", *lines[-most:]] if len(lines) > most else list(lines)


def _block(caption: str, lines: Sequence[str]) -> list[Item]:
    return [Item(untrusted(caption, [one_line(line, LINE) for line in lines]))] if lines else []
