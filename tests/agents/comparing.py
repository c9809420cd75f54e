"""Holding cdbsh's reading of a session against the script, and against what the mock was sent.

Each check takes an image and the mock's responses that the image should hold, which are usually `model.turns`.
"""

from collections import Counter

from cdbsh.core.pages import MAIN
from tests.agents.model.script import ApiError, Delegate, Edit, Read, Run, Say, Summary, Write
from tests.agents.model.wire import OUTPUT_TOKENS

# An agent with no tool for reading runs `cat`.
ACTIONS = {Run: {"run"}, Read: {"read", "run"}, Edit: {"edit"}, Write: {"edit"}, Delegate: {"delegate"}}


def compare(image, model, prompts, *, without=()):
    """Every check, but for those in `without`."""
    assert not model.unplayed
    check_whole(image)
    assert texts(image, "prompt", MAIN) == list(prompts)
    for check in (check_words, check_calls, check_results, check_api_errors, check_usage):
        if check not in without:
            check(image, model.turns)


def check_whole(image):
    assert not image.storage.damaged_lines, f"damaged lines: {image.storage.damaged_at}"
    assert not image.storage.skipped, f"unknown records: {image.storage.skipped}"


def check_words(image, turns):
    """Each reply and thought is there once, in its thread, and each summary is one."""
    replies = [turn for turn in turns if type(turn.step) is Say]
    assert texts(image, "reply", MAIN) == [turn.step.text for turn in replies if not turn.task]
    assert Counter(texts(image, "reply")) == Counter(turn.step.text for turn in replies)
    assert Counter(texts(image, "thinking")) == Counter(turn.step.thinking for turn in turns if turn.step.thinking)
    for turn in turns:
        if isinstance(turn.step, Summary):
            words = turn.step.text.removeprefix("<summary>").removesuffix("</summary>").strip()
            assert any(words in summary for summary in texts(image, "summary")), f"no summary says {words!r}"


def check_calls(image, turns):
    """Each call is there once, in its thread, with its action and its outcome."""
    calling = [turn for turn in turns if turn.call]
    assert sum(page.kind == "call" for page in image.pages) == len(calling)
    for turn in calling:
        step, call = turn.step, call_of(image, turn)
        assert (call.thread != MAIN) == bool(turn.task), f"{step} is in the thread {call.thread}"
        assert call.action in ACTIONS.get(type(step), {call.action}), f"{step} is taken for {call.action!r}"
        assert call.partner is not None, f"{step} has no result"
        assert image.pages[call.partner].error == step.fails, f"{step} has the wrong outcome"
        if isinstance(step, Run):
            assert image.command(call) == step.command
        if isinstance(step, Delegate):
            assert call.number in [thread.call for thread in image.threads], f"no thread comes from {step}"


def check_results(image, turns):
    """Each result's page is what the model was first sent. An agent may add reminders, which are other pages."""
    sent = {}
    for turn in reversed(turns):
        sent |= turn.request.conversation.results
    for turn in turns:
        for call_id, text in sent.items():
            if call_id.endswith(turn.call_id):
                page = image.text(image.pages[call_of(image, turn).partner])
                assert _without_reminders(page).split() == _without_reminders(text).split(), f"{page!r} != {text!r}"


def check_api_errors(image, turns):
    noted = [image.text(page) for page in image.pages if page.kind == "note" and page.error]
    for turn in turns:
        if isinstance(turn.step, ApiError):
            assert any(turn.step.message in note for note in noted), f"no note says {turn.step.message!r}"


def check_usage(image, turns):
    """Each response's tokens count once. What summaries cost may be left out, or added together."""
    read = Counter((turn.window, turn.cache_read, turn.output) for turn in image.turns)
    answered = [turn for turn in turns if not isinstance(turn.step, ApiError)]
    needed = Counter(_tokens(turn) for turn in answered if not isinstance(turn.step, Summary))
    assert not needed - read, f"usage that is missing: {needed - read}; found: {read}"
    own = Counter((turn.window, turn.cache_read, turn.output) for turn in image.turns if not turn.aside)
    assert not own - Counter(map(_tokens, answered)), f"usage that was never reported, among {own}"
    assert sum(turn.window for turn in image.turns) <= sum(turn.input_tokens for turn in answered)


def check_context(image, turns):
    """The prompts, replies and results that cdbsh holds to be in the last request are in it, and no others."""
    request = next(turn.request for turn in reversed(turns) if not turn.task)
    pages = [page for page in image.pages if page.thread == MAIN and not (page.unseen or page.rewound)]
    held = {page.number for page in pages[:-1]}
    for compaction in image.compactions:
        if compaction.thread == MAIN:
            held -= compaction.drops({number for number in held if number < compaction.page})
    for page in image.pages[: pages[-1].number]:
        if page.thread == MAIN and page.kind in ("prompt", "reply", "result"):
            text = image.text(page).strip()
            assert request.holds(text) == (page.number in held), f"page {page.number}, {text!r}, held: {sorted(held)}"


def call_of(image, turn):
    """Some agents put a prefix on the id."""
    found = [page for page in image.pages if page.kind == "call" and page.call_id.endswith(turn.call_id)]
    assert len(found) == 1, f"{turn.step} is there {len(found)} times"
    return found[0]


def texts(image, kind, thread=None):
    return [image.text(page) for page in image.pages if page.kind == kind and thread in (None, page.thread)]


def _tokens(turn):
    return turn.input_tokens, turn.step.cached, OUTPUT_TOKENS


def _without_reminders(text):
    return text.partition("<system-reminder>")[0]
