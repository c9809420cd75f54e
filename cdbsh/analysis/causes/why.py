"""A causal backtrace: the earlier pages that best explain a step. It is inferred from order and shared names."""

from collections.abc import Iterator
from itertools import islice, takewhile
from typing import NamedTuple

from cdbsh.analysis.causes.provenance import injection_users, names_used, sources
from cdbsh.analysis.context.window import Window
from cdbsh.analysis.files.records import FileRecords
from cdbsh.analysis.files.touched import TouchedFile, paths_of
from cdbsh.analysis.steps import MODEL_KINDS, aim, result_of, step_end, succeeded
from cdbsh.analysis.subagents import spawning_call
from cdbsh.core.pages import MAIN, Page
from cdbsh.image.safe import Image
from cdbsh.text.wording import first_few

MOST_FRAMES = 10
NAMES_SHOWN = 3
TERSE_PROMPT_BYTES = 40  # "yes, do that" means nothing without what it answers
RECENT_CALLS = 6

Cause = tuple[Page | None, str]


class Frame(NamedTuple):
    page: int
    relation: str
    out_of_view: bool  # it had been compacted or rewound away by then


class Explanation(NamedTuple):
    frames: list[Frame]  # the step itself, and then its causes, the latest first
    unsourced: list[str]  # names that no earlier page of the thread holds


def explain(image: Image, window: Window, page: Page) -> Explanation:
    step = image.call_of(page)
    past = _past_of(image, step)
    causes = [*_instructions(image, step, past), *_seals(image, page)]
    unsourced: list[str] = []
    if step.kind in MODEL_KINDS:
        same_file = list(_same_file(image, step))
        supplied, unsourced = sources(image, window, step, _names_to_trace(image, window, step, same_file))
        causes += [*_run_up(image, step, past), *same_file]
        if injection := _injection_used(image, step):
            causes.append((injection, "an injection, which named what this step uses"))
            unsourced = []  # its text cannot be searched for them
        elif unsourced:
            causes.append((_last_withheld(image, past), "was not searched, and may have supplied a name"))
        causes += _suppliers(image, supplied)
    return Explanation(_frames(image, window, page, causes), unsourced)


def _past_of(image: Image, step: Page) -> list[Page]:
    """The pages of its thread that led up to a step, the latest first."""
    earlier = (page for page in reversed(image.pages[: step.number]) if page.thread == step.thread)
    return [page for page in earlier if not page.unseen and (step.rewound or not page.rewound)]


def _names_to_trace(image: Image, window: Window, step: Page, same_file: list[Cause]) -> list[str]:
    """A file's own name needs no source while an earlier use of the file is in view."""
    is_familiar = any(cause and window.holds(cause, step) for cause, _ in same_file)
    files = [] if is_familiar else [path.rpartition("/")[2] for path in paths_of(image, step)[:NAMES_SHOWN]]
    return files + names_used(image, step)


def _last_withheld(image: Image, past: list[Page]) -> Page | None:
    return next((page for page in past if page.number in image.withheld and page.kind not in MODEL_KINDS), None)


def _frames(image: Image, window: Window, page: Page, causes: list[Cause]) -> list[Frame]:
    """One for each page, with all its relations. If there are too many, the causes that come first are kept."""
    step = image.call_of(page)
    relations = {page.number: ["this page"]}
    relations.setdefault(step.number, ["the call that it answers"])
    for cause, relation in causes:
        if cause and (cause.number in relations or len(relations) < MOST_FRAMES):
            relations.setdefault(cause.number, []).append(relation)
    return [
        Frame(page=number, relation="; ".join(said), out_of_view=_had_left(window, image.pages[number], step))
        for number, said in sorted(relations.items(), reverse=True)
    ]


def _had_left(window: Window, page: Page, step: Page) -> bool:
    return page.number < step.number and page.thread == step.thread and not window.holds(page, step)


def _instructions(image: Image, step: Page, past: list[Page]) -> Iterator[Cause]:
    if step.kind == "prompt":
        yield next((page for page in past if page.kind == "reply"), None), "the reply before it"
    else:
        since = list(takewhile(lambda page: page.kind != "prompt", past))
        before = iter(past[len(since) :])
        prompt = next(before, None)
        notes = [page for page in since if page.kind == "note"]
        command = next((page for page in notes if page.label.startswith("/")), None)
        yield prompt, "the prompt in force" if step.thread == MAIN else "the subagent's task"
        yield next((page for page in since if page.kind == "summary"), None), "the summary in force"
        yield command, "the latest slash command"
        if prompt is None:
            yield next(iter(notes), None), "the latest note, as no prompt was recorded"
        elif prompt.size < TERSE_PROMPT_BYTES:
            yield next((page for page in before if page.kind == "reply"), None), "what the prompt answers"
    if spawn := spawning_call(image, step.thread):
        earlier = reversed(image.pages[: spawn.number])
        prompts = (page for page in earlier if page.kind == "prompt" and page.thread == spawn.thread)
        yield spawn, "started the subagent"
        yield next(prompts, None), "the prompt in force for its parent"


def _seals(image: Image, page: Page) -> Iterator[Cause]:
    origins = {seal.origin for seal in image.sealed.get(page.number, ())} - {page.number}
    return ((image.pages[origin], "the source of its sealed content") for origin in sorted(origins))


def _injection_used(image: Image, step: Page) -> Page | None:
    origin = image.analysis(injection_users).get(step.number)
    return None if origin is None else image.pages[origin]


def _run_up(image: Image, step: Page, past: list[Page]) -> Iterator[Cause]:
    """What the model said and what went wrong, in the few steps since the last prompt."""
    since = list(takewhile(lambda page: page.kind not in ("prompt", "summary"), past))
    calls = list(islice((page for page in since if page.kind == "call"), RECENT_CALLS))
    horizon = calls[-1].number if len(calls) == RECENT_CALLS else -1
    recent = [page for page in since if page.number > horizon]
    said = next((page for page in recent if page.kind in ("thinking", "reply")), None)
    yield said, "the reasoning before it"
    if said and said.kind == "reply" and (thought := next(iter(since[since.index(said) + 1 :]), None)):
        yield thought if thought.kind == "thinking" else None, "the reasoning before it"
    yield _error_before(image, step, recent)


def _error_before(image: Image, step: Page, recent: list[Page]) -> Cause:
    """The latest that nothing has settled. Once the model has spoken twice since, it has moved on."""
    settled, replies = set(), 0
    went_well: set[str] = set()  # the actions of the calls since; one of them may have got round it
    for page in recent:
        replies += page.kind == "reply"
        if page.kind != "result":
            continue
        attempt = aim(image.call_of(page))
        if page.error and attempt not in settled:
            if attempt == aim(step):
                return page, "the failure that it retries"
            relation = "a recent error" if page.action in went_well else "the error being answered"
            return page if replies < 2 else None, relation
        settled.add(attempt)
        went_well.add(page.action)
    return None, ""


def _same_file(image: Image, step: Page) -> Iterator[Cause]:
    """By a tool or by a plain command. A call that failed neither read nor edited it."""
    files = _files_of(image, step)
    paths = {*paths_of(image, step), *(file.path for file in files)}
    calls = [page for page in reversed(image.pages[: step.number]) if page.kind == "call"] if paths else []
    reads, edits = {call for file in files for call in file.reads}, {call for file in files for call in file.edits}
    used = reads | edits
    touching = [call for call in calls if call.number in used or not paths.isdisjoint(paths_of(image, call))]
    own = [call for call in touching if call.thread == step.thread]
    which = "the file" if len(paths) == 1 else "one of the files"
    read = next((call for call in own if call.number in reads and step_end(image, call) < step.number), None)
    edit = next((call for call in own if call.number in edits), None)
    yield read and result_of(image, read), f"the last read of {which}"
    yield edit, f"the last edit of {which}"
    if own and own[0] not in (read, edit):
        has_failed = step_end(image, own[0]) < step.number and not succeeded(image, own[0])
        yield own[0], f"the last try at {which}, which failed" if has_failed else f"the last call on {which}"
    if touching and not own:
        yield touching[0], "the last use of the file, by another thread"
    elif paths and not own:
        name = min(paths).rpartition("/")[2]
        yield next((call for call in calls if name in call.label), None), "the last call that named the file"


def _files_of(image: Image, step: Page) -> list[TouchedFile]:
    if not step.paths and step.command is None:
        return []
    named = set(paths_of(image, step))
    files = image.analysis(FileRecords).files.values()
    return [file for file in files if file.path in named or step.number in file.reads or step.number in file.edits]


def _suppliers(image: Image, supplied: dict[int, list[str]]) -> Iterator[Cause]:
    """Those that supplied the most names come first."""
    for number, names in sorted(supplied.items(), key=lambda source: -len(source[1])):
        source = image.pages[number]
        yield source, f"{'had used' if source.kind in MODEL_KINDS else 'supplied'} {first_few(names, NAMES_SHOWN)}"
