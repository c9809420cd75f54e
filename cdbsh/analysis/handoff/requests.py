"""What the person asked for: the current goal, what they ruled out, and the requests before."""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from cdbsh.analysis.handoff import wording
from cdbsh.analysis.handoff.sections import Item, both_ends, untrusted
from cdbsh.analysis.steps import is_answer_to_the_agent, open_text
from cdbsh.core.pages import MAIN, Page
from cdbsh.image.safe import Image
from cdbsh.text.display import one_line
from cdbsh.text.markdown import fenced

GOAL_PROMPTS = 3
EARLIER_PROMPTS = 6
OVERRULING_WITHIN = 20  # constraints
FOR_CONTEXT = ", an earlier request, which may be done"
LONGEST_VETO = 2000  # bytes; a longer one is mostly pasted text


class Request(NamedTuple):
    page: Page
    text: str
    reply: Page | None  # the one that it answers
    vetoed: Page | None  # the call that the person turned down with these words


class Dialogue:
    """The main thread, without what was rewound or is withheld."""

    def __init__(self, image: Image) -> None:
        self._image = image
        self.requests: list[Request] = []
        self.last_reply: Page | None = None
        self._answers: list[Page] = []  # to questions that the agent put through a tool
        answered: Page | None = None
        stopped: Page | None = None
        for page in image.pages:
            if page.thread != MAIN or page.rewound:
                continue
            if page.kind == "prompt" and (text := (open_text(image, page) or "").strip()):
                vetoed = None if wording.only_goes_on(text) else stopped
                self.requests.append(Request(page=page, text=text, reply=answered, vetoed=vetoed))
                answered = None
            elif page.flag == "rejected":
                stopped = image.call_of(page)
            elif page.kind == "reply":
                self.last_reply, answered, stopped = page, page, None
            elif page.kind == "call":
                stopped = None
            elif is_answer_to_the_agent(page):
                self._answers.append(page)
        self.current = self._current()

    def _current(self) -> list[Request]:
        """The last request, and before it those that it leans on."""
        found: list[Request] = []
        for request in reversed(self.requests):
            if found and wording.only_goes_on(request.text):
                continue
            found.append(request)
            if len(found) == GOAL_PROMPTS or not (wording.is_answer(request.text) or request.vetoed):
                break
        return found

    def goal(self, size: int) -> list[Item]:
        """The latest first. `size` is the room for all, and the latest gets most of it."""
        if not self.current:
            return []
        latest, *before = self.current
        most = size // 2 if before else size
        context = (self._quoted(request, size // 4, remark=FOR_CONTEXT) for request in before)
        return [self._quoted(latest, most)._replace(vital=True), *context]

    def earlier(self, most: int) -> list[Item]:
        """The first request, then the latest that stand by themselves. `most` is the room for each."""
        told = {request.page.number for request in self.current} | {item.page for item in self.constraints}
        rest = [one for one in self.requests if one.page.number not in told]
        opening = [one for one in rest[:1] if one is self.requests[0]]
        recent = [one for one in rest[len(opening) :] if one is rest[-1] or not wording.is_answer(one.text)]
        latest = [self._quoted(request, most) for request in reversed(recent[-EARLIER_PROMPTS:])]
        return [*(self._quoted(request, 2 * most) for request in opening), *latest]

    @cached_property
    def constraints(self) -> list[Item]:
        """Vetoes first, then the rest, each the latest first."""
        vetoes, rules = [], []
        standing: list[tuple[int, set[str]]] = []
        for request in self.requests:
            number, overruled = request.page.number, _overruled(request.text, standing[-OVERRULING_WITHIN:])
            text = (
                both_ends(request.text, LONGEST_VETO)
                if request.vetoed or overruled
                else wording.constraining(request.text)
            )
            if not text:
                continue
            standing.append((number, wording.subjects(text)))
            caption = f"#{number}" if text == request.text else f"#{number} (in part)"
            if overruled:
                caption += f", which may overrule {', '.join(overruled)}"
            item = Item(f"{caption}:\n{fenced(text)}", place=number, page=number if text == request.text else None)
            if request.vetoed:
                vetoes.append(item._replace(text=f"{self._refusal(request.vetoed)}\n{item.text}", vital=True))
            else:
                rules.append(item)
        return [*reversed(vetoes), *reversed(rules), *self._decisions()]

    def _decisions(self) -> Iterator[Item]:
        for page in reversed(self._answers):
            if text := open_text(self._image, page):
                quoted = both_ends(text, wording.WHOLE_CONSTRAINT, end_share=0)
                yield Item(untrusted(f"#{page.number}, an answer to the agent's question", [quoted]), place=page.number)

    def _refusal(self, call: Page) -> str:
        label = call.label.replace(f"{self._image.cwd}/", "") if self._image.cwd else call.label
        return untrusted(f"#{call.number} was turned down", [one_line(f"{call.tool} {label}", 100)])

    def _quoted(self, request: Request, most: int, remark: str = "") -> Item:
        """A short answer comes with the end of the reply that it answers, and a veto with its call."""
        number, text = request.page.number, both_ends(request.text, most, end_share=0.3)
        quotation = f"#{number}{remark}:\n{fenced(text)}"
        if request.reply and wording.is_answer(request.text) and (asked := open_text(self._image, request.reply)):
            question = both_ends(asked, most - len(text), end_share=1)
            quotation = f"{untrusted(f'#{request.reply.number}, the agent', [question])}\n{quotation}"
        is_whole = text == request.text
        if is_whole and request.vetoed:  # or else the constraints have it
            return Item(f"{self._refusal(request.vetoed)}\n{quotation}", place=number, page=number, vital=True)
        return Item(quotation, place=number, page=number if is_whole else None)


def _overruled(text: str, standing: list[tuple[int, set[str]]]) -> list[str]:
    """The constraints that a change of mind is about. They stay in the hand-off, since this is only a guess."""
    about = wording.subjects(text) if wording.changes_mind(text) else set()
    return [f"#{page}" for page, subjects in standing if subjects and len(subjects & about) >= min(2, len(subjects))]
