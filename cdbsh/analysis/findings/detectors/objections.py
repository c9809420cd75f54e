"""`rejected`, `interrupted` and `corrected`: the person did not like what the agent did."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from cdbsh.analysis.findings.diagnosis import EVIDENCE_LENGTH, Diagnosis
from cdbsh.analysis.findings.dossier import Dossier, between, last_before
from cdbsh.analysis.steps import STOPPED
from cdbsh.core.pages import MAIN, Page
from cdbsh.text.display import abridged

OPENING = 240  # characters of a prompt in which a correction is looked for; later ones are mostly pasted text
LINES_COMPARED = 20

_YOU = r"(?:you|u)(?:'ve| have)?(?: just| still| also| totally| completely)?"
_CORRECTION = "(?i)" + "|".join(
    (
        r"\b(?:that|this|it)(?:'s| is| was)(?: still| just| all)? (?:wrong|incorrect|not (?:right|correct|true|it\b))",
        r"\bnot what (?:i|we) (?:asked|want|meant|said)|\bi (?:told you|(?:didn't|did not|never) (?:ask|say|tell))",
        rf"\b{_YOU} (?:broke|forgot|missed|ignored|misunderstood|messed|fucked|screwed)\b",
        r"\byou(?:'re| are) (?:wrong|not listening)|\byou (?:didn't|did not|shouldn't have|were supposed to)\b",
        r"\bwhy (?:did|would|are) you\b|\bwho told you\b",
        r"\bstill (?:not (?:work|right|quite|fixed|correct)|(?:doesn't|does not|isn't|is not) work|broken|fail|wrong)",
        r"\b(?:that|this|it|fix|change) (?:didn't|did not|doesn't|does not) (?:work|fix|help)",
        r"\bi(?:'ve| have)? (?:reverted|undid|undone|rolled back) (?:your|the|that|those)\b",
        r"^\W*(?:please )?(?:undo|revert) (?:that|this|it|your|those)\b|^\W*(?:wrong|incorrect|i meant|i said)\b",
        r"^[^.?!\n]{0,40} is (?:not correct|wrong)\b",
        r"\bstill (?:see|get|getting|seeing|looks?|shows?) the same\b|\bare you (?:\w+ )?(?:stupid|kidding)",
        r"^\W*oh no\b.{0,20}\b(?:lost|broke)|^[^.?!\n]{0,30} (?:doesn't|does not|didn't) work\b",
        r"不对|不對|错了|錯了|不是我(?:要|想)|違います|間違って",
    )
)
_BARE_NO = r"(?i)^\W*(?:no+|nope|nein|non)(?:[,.!]+ *| +(?=no\b|not\b|don't\b|that\b))\w"
_POLITE_NO = r"(?i)^\W*no\W+(?:thanks|no worries|(?:it|that)'s (?:fine|ok|all))"
_PLEASED = r"(?i)\W*(?:wow|nice|great|thanks|perfect|(?:ok,? )?(?:now )?it (?:seems to )?works?)\b(?!.*\bbut\b)"
_GOES_ON = r"(?i)\W*(?:continue|go on|go ahead|resume|proceed|ok|yes|try again|/\S+)?\W*"


def objections(dossier: Dossier) -> Iterator[Diagnosis]:
    steps = [page for page in dossier.image.pages if page.thread == MAIN and page.kind in ("reply", "call")]
    stops = list(_stops(dossier, steps))
    yield from stops
    told = {page for stop in stops for page in stop.pages}
    for prompt in dossier.prompts:
        meant = last_before(steps, prompt.number)
        if meant and prompt.number not in told and _corrects(dossier.text(prompt), dossier.text(meant[0])):
            yield Diagnosis(
                kind="corrected",
                page=prompt.number,
                sentence=f"The person corrected {_step(dossier, meant[0])}.",
                evidence=abridged(dossier.text(prompt), EVIDENCE_LENGTH),
                pages=[meant[0].number, prompt.number],
                command=f"x {meant[0].number}",
            )


def _corrects(words: str, answered: str) -> bool:
    opening = words[:OPENING].replace("’", "'").partition("\n\n")[0]
    is_answer = "?" in answered[-OPENING:] or re.search(_POLITE_NO, opening)
    return bool(re.search(_CORRECTION, opening) or (not is_answer and re.search(_BARE_NO, opening)))


def _stops(dossier: Dossier, steps: list[Page]) -> Iterator[Diagnosis]:
    """One for each time that the person stepped in, though that may have cancelled several calls."""
    threads: dict[str, list[Page]] = {}
    stopped_at: dict[str, int] = {}
    for page in dossier.image.pages:
        if _is_stop(page):
            stopped_at[page.thread] = page.number
        elif page.kind in ("call", "note"):
            continue
        elif page.partner is not None and page.partner < stopped_at.get(page.thread, -1):
            continue  # its call was sent along with the one that was stopped
        threads.setdefault(page.thread, []).append(page)
    for pages in threads.values():
        groups = [list(group) for _, group in groupby(pages, key=_is_stop)]
        for group, following in zip(groups, [*groups[1:], []], strict=True):
            if _is_stop(group[0]):
                said = list(takewhile(lambda page: page.kind == "prompt", following))
                yield _stop(dossier, group, said, last_before(steps, group[0].number))


def _is_stop(page: Page) -> bool:
    return page.flag in STOPPED


def _stop(dossier: Dossier, marks: list[Page], said: list[Page], before: list[Page]) -> Diagnosis:
    mark = next((page for page in marks if page.flag == "rejected"), marks[0])
    meant = [dossier.image.call_of(mark)] if mark.kind == "result" else before
    # A prompt that is taken back before any answer, as after a slip of the keys, says nothing of the agent's work.
    is_early = mark.kind != "result" and mark.thread == MAIN and _is_unanswered(dossier, before, mark)
    if is_early:
        meant = []
    step = _step(dossier, meant[0]) if meant else ""
    words = next((text for text in map(dossier.text, said) if not re.fullmatch(_GOES_ON, text[:EVIDENCE_LENGTH])), "")
    if mark.flag == "rejected":
        sentence = f"The person turned down {step or 'a call'}."
    elif step:
        sentence = f"The person stopped the agent {'during' if mark.kind == 'result' else 'after'} {step}."
    else:
        sentence = "The person stopped the agent before it had answered."
    return Diagnosis(
        kind="rejected" if mark.flag == "rejected" else "interrupted",
        page=mark.number,
        sentence=sentence,
        evidence=abridged(words, EVIDENCE_LENGTH),
        pages=[page.number for page in (*meant, mark, *said)],
        command=f"why {meant[0].number}" if meant and meant[0].kind == "call" else f"list {mark.number}",
        minor=is_early or not words or _is_no_objection(dossier, words, meant),
    )


def _is_unanswered(dossier: Dossier, last_step: list[Page], mark: Page) -> bool:
    """Whether a prompt came after the agent had finished, and the agent had done nothing since."""
    if not last_step:
        return True
    return last_step[0].kind == "reply" and bool(between(dossier.prompts, last_step[0].number, mark.number))


def _is_no_objection(dossier: Dossier, words: str, meant: list[Page]) -> bool:
    """The person was pleased, or handed the step's own text back, as when a plan is taken up afresh."""
    lines = [line for line in words.split("\n")[:LINES_COMPARED] if line.strip()]
    step = dossier.text(meant[0]) if meant and len(lines) > 3 else ""
    return bool(re.match(_PLEASED, words)) or sum(line in step for line in lines) > len(lines) / 2


def _step(dossier: Dossier, page: Page) -> str:
    return f"`{dossier.name(page)}`" if page.kind == "call" else f"the reply at page {page.number}"
