"""What a compaction dropped and its summary does not mention."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from cdbsh.analysis.context.window import CompactionEffect
from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.findings.failures import failures
from cdbsh.analysis.shell.labels import LOOKERS, SCAFFOLDING, label
from cdbsh.analysis.shell.parsing import parse
from cdbsh.analysis.shell.values import names
from cdbsh.analysis.steps import MODEL_KINDS, aim, command_of, open_text
from cdbsh.core.pages import Page
from cdbsh.image.safe import Image

LossKind = Literal["prompt", "veto", "file", "error", "command"]
LOSS_KINDS: tuple[LossKind, ...] = get_args(LossKind)

MENTIONED_SHARE = 0.7  # of a text's words, for the summary to count as mentioning it
FEWEST_OPENING_WORDS, MOST_OPENING_WORDS = 4, 8  # of a prompt, that a summary quotes to stand for it
SUMMARY_WITHIN = 8  # pages of the compaction
UNRECORDED_TOKENS = 40_000  # of a window, that a system prompt and tools may take with no page
RECORDED_SHARE = 0.2  # of the rest, that the pages of a whole transcript come to at least

_ROUTINE = LOOKERS | SCAFFOLDING | names("mkdir chmod ps")
_ROUTINE_GIT = names("add branch commit diff fetch log ls-files ls-tree push remote rev-parse show status")


class Loss(NamedTuple):
    kind: LossKind
    page: int  # the last that held it
    text: str
    fetched_again: int | None  # the call that read the file or ran the command again, before the next compaction


@dataclass(frozen=True)
class _Item:
    kind: LossKind
    identity: Hashable
    text: str

    @property
    def key(self) -> Hashable:
        return self.kind, self.identity


def summary_of(image: Image, effect: CompactionEffect) -> Page | None:
    compaction = effect.compaction
    following = image.pages[compaction.page : compaction.page + SUMMARY_WITHIN] if compaction.trimmed is None else []
    return next((page for page in following if page.kind == "summary" and page.thread == compaction.thread), None)


def is_recorded(image: Image, effect: CompactionEffect) -> bool:
    """Whether the file holds what was dropped. That of a resumed session can start at the summary, or just before."""
    if effect.compaction.trimmed is not None:
        return bool(effect.dropped)
    dropped = [image.pages[number] for number in effect.dropped]
    expected = ((effect.tokens_before or 0) - UNRECORDED_TOKENS) * RECORDED_SHARE
    return any(page.kind in MODEL_KINDS for page in dropped) and sum(page.tokens for page in dropped) >= expected


def losses(image: Image, effect: CompactionEffect) -> list[Loss]:
    """Those that were fetched again come first. Raises SealedError if the summary is sealed."""
    summary = summary_of(image, effect)
    told = _Summary(image.text(summary) if summary else "")
    pages = (image.call_of(page) if effect.compaction.trimmed else page for page in _pages(image, effect.dropped))
    dropped = {item.key: (item, page) for page in pages for item in _items(image, page)}
    again = _fetched_after(image, effect)
    found = [
        Loss(kind=item.kind, page=page.number, text=item.text, fetched_again=again.get(item.key))
        for item, page in dropped.values()
        if not told.mentions(item, open_text(image, page) if item.kind == "prompt" else None)
    ]
    return sorted(found, key=lambda loss: (loss.fetched_again is None, LOSS_KINDS.index(loss.kind), -loss.page))


def _pages(image: Image, numbers: list[int]) -> list[Page]:
    return [image.pages[number] for number in numbers if number not in image.withheld]


def _items(image: Image, page: Page) -> Iterator[_Item]:
    if page.kind == "prompt":
        yield _Item("prompt", page.digest, page.label)
    elif page.kind == "result" and page.flag == "rejected":
        call = image.call_of(page)
        command = command_of(image, call)
        yield _Item("veto", aim(call), label(command) if command else f"{call.tool} {call.label}")
    elif page.kind == "result" and (message := image.analysis(_error_messages).get(page.number)):
        yield _Item("error", message, message)
    elif page.action == "run" and (command := command_of(image, page)) and not _is_routine(command):
        yield _Item("command", label(command), label(command))
    yield from (_Item("file", path, path) for path in image.analysis(_files_by_call).get(page.number, ()))


def _error_messages(image: Image) -> dict[int, str]:
    """By page, as `errors` words them."""
    return {one.page: one.message for one in image.analysis(failures) if not (one.empty_search or one.stopped)}


def _files_by_call(image: Image) -> dict[int, list[str]]:
    """Those that each call read or changed, with a file tool or a plain command."""
    used: dict[int, list[str]] = {}
    for file in image.analysis(FileHistory).files.values():
        for call in file.reads + file.edits:
            used.setdefault(call, []).append(file.path)
    return used


def _is_routine(command: str) -> bool:
    """Whether it only looks around or does git's daily chores, which no summary needs to mention."""
    return all(
        one.program in _ROUTINE or (one.program == "git" and not _ROUTINE_GIT.isdisjoint(one.operands[:1]))
        for one in parse(command).invocations
    )


def _fetched_after(image: Image, effect: CompactionEffect) -> dict[Hashable, int]:
    start, thread = effect.compaction.page, effect.compaction.thread
    later = (row.page for row in image.compactions if row.thread == thread and row.trimmed is None)
    end = min((page for page in later if page > start), default=len(image.pages))
    calls = (page for page in reversed(image.pages[start:end]) if page.kind == "call" and page.thread == thread)
    return {item.key: call.number for call in calls if call.action != "edit" for item in _items(image, call)}


class _Summary:
    def __init__(self, text: str) -> None:
        words = _words(text)
        self._words, self._in_order = set(words), " ".join(words)

    def mentions(self, item: _Item, prompt: str | None) -> bool:
        """`prompt` is the whole text of an item that is one."""
        if not self._words:
            return False
        if item.kind == "file":
            return self._words.issuperset(_words(item.text.rpartition("/")[2]))
        if prompt and self._quotes_opening(prompt):
            return True
        words = set(_words(prompt or item.text))
        return len(words & self._words) >= MENTIONED_SHARE * len(words)

    def _quotes_opening(self, prompt: str) -> bool:
        """A summary keeps what was asked, and leaves out the log or the plan that was pasted under it."""
        opening = _words(re.split(r"[.!?:]\s|\n", prompt.strip(), maxsplit=1)[0])[:MOST_OPENING_WORDS]
        return len(opening) >= FEWEST_OPENING_WORDS and " ".join(opening) in self._in_order


def _words(text: str) -> list[str]:
    """In lower case. A file's name is one word."""
    return re.findall(r"\w+(?:[.-]\w+)*", text.lower())
