"""Each thread of a session, with its task, cost and answer."""

from collections import Counter, defaultdict
from typing import NamedTuple

from cdbsh.core.pages import MAIN, Page
from cdbsh.image.safe import Image


class ThreadSummary(NamedTuple):
    id: str
    call: int | None  # the page that started it
    first_page: int
    pages: int
    errors: int
    rewound_pages: int
    input_tokens: int  # over all its turns, with the cached ones
    output_tokens: int
    task: str
    answer_page: int | None


def spawning_call(image: Image, thread: str) -> Page | None:
    call = next((row.call for row in image.threads if row.id == thread), None)
    return None if call is None else image.pages[call]


def thread_summaries(image: Image) -> list[ThreadSummary]:
    """The main thread first."""
    members: defaultdict[str, list[Page]] = defaultdict(list)
    for page in image.pages:
        members[page.thread].append(page)
    sent: Counter[str] = Counter()
    written: Counter[str] = Counter()
    for turn in image.turns:
        sent[turn.thread] += turn.window
        written[turn.thread] += turn.output
    calls = dict(image.threads)
    summaries = []
    for thread, pages in sorted(members.items(), key=lambda member: member[0] != MAIN):
        call = calls.get(thread)
        spawn = None if call is None else image.pages[call]
        asked = spawn or next((page for page in pages if page.kind == "prompt"), pages[0])
        said = next((page for page in reversed(pages) if page.kind in ("reply", "call")), None)
        answer = said.number if said and said.kind == "reply" else spawn.partner if spawn else None
        summary = ThreadSummary(
            id=thread,
            call=call,
            first_page=pages[0].number,
            pages=len(pages),
            errors=sum(page.error for page in pages),
            rewound_pages=sum(page.rewound for page in pages),
            input_tokens=sent[thread],
            output_tokens=written[thread],
            task=asked.label,
            answer_page=answer,
        )
        summaries.append(summary)
    return summaries
