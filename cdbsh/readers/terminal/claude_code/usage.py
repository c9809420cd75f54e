"""What each response used, and what recorded totals add to the responses that we have."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import msgspec

from cdbsh.core.events import Usage
from cdbsh.core.pages import MAIN
from cdbsh.readers.common.content import count, dollars
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.readers.terminal.claude_code.records import LogRecord, Message, Tokens, ToolUseResult
from cdbsh.text.members import member

# Threads with no pages, for what is paid for but is no part of any conversation that we have.
ADVISOR, OVERHEAD = "advisor", "overhead"

_LIFETIMES = {"5m": 300, "1h": 3600}
_COUNTS = ("input", "output", "cache_read", "cache_write", "hour_cache_write")


class UsageTally(msgspec.Struct):
    turns: dict[tuple[str, str], Usage] = {}  # by thread and id, since the last total
    lifetimes: dict[str, int] = {}  # of each thread's latest write to the cache
    endings: list[Usage] = []  # subagents' last responses, as their parents' results give them

    def response(self, maker: EntryMaker, record: LogRecord, message: Message, tokens: Tokens) -> Iterator[Usage]:
        response_id = message.id or ""
        turn = _usage(
            tokens,
            turn_id=response_id or maker.id,
            thread=maker.thread,
            time=maker.time,
            model=message.model or "",
            cache_seconds=self._lifetime(maker.thread, record, tokens),
            response_id=response_id,
        )
        for part in _by_iteration(turn, tokens.iterations) if tokens.iterations else (turn,):
            if part.input or part.output or part.cache_read or part.cache_write:
                yield self._entered(part)

    def subagent_ended(self, thread: str, call_id: str, time: float | None, details: ToolUseResult) -> None:
        if details.total_tool_use_count is not None and isinstance(details.usage, dict):
            tokens, model = msgspec.convert(details.usage, Tokens), str(details.resolved_model or "")
            self.endings.append(_usage(tokens, call_id, thread, time, model, response_id=call_id))

    def subagents(self) -> Iterator[Usage]:
        """A subagent's own records may lack its last response, or have it as it was when it began to stream."""
        by_request = {_request(turn): turn for turn in self.turns.values()} if self.endings else {}
        models = {turn.thread: turn.model for turn in by_request.values()}
        for ending in self.endings:
            turn = by_request.get(_request(ending))
            if turn is None:
                yield self._entered(ending._replace(model=ending.model or models.get(ending.thread, ""), aside=True))
            elif turn.output < ending.output:
                yield self._entered(turn._replace(output=ending.output))
        self.endings = []

    def forget_main_thread(self) -> None:
        """Only a total needs its turns, and only a stream has totals."""
        self.turns = {key: turn for key, turn in self.turns.items() if turn.thread != MAIN}

    def total(self, total_id: str, main: Any, by_model: Mapping[str, Usage], usd: float | None) -> Iterator[Usage]:
        """Make the turns since the last total add up to this one. In a stream, their output is a placeholder.

        `main` is the main thread's share. `by_model`, if it was recorded, covers every thread.
        """
        yield from self.subagents()
        own = [turn for turn in self.turns.values() if turn.thread == MAIN]
        if isinstance(main, dict):
            model = own[-1].model if own else next(iter(by_model), "")
            whole = _usage(msgspec.convert(main, Tokens), total_id, MAIN, None, model, response_id=total_id)
            time = own[-1].time if own else None
            yield self._entered(less(whole, own)._replace(time=time, usd=None if by_model else usd, aside=True))
        turns, self.turns = list(self.turns.values()), {}
        if usd is not None:  # it is all in the total, so no turn may be priced again
            yield from (turn._replace(usd=0.0) for turn in turns if turn.usd is None)
        for model, whole in by_model.items():
            # A provider may call a model by another name than the total does.
            covered = [turn for turn in turns if turn.model == model or len(by_model) == 1]
            part_id = f"{total_id} {model}"
            time = turns[-1].time if turns else None
            yield less(whole, covered)._replace(id=part_id, response_id=part_id, time=time)

    def _entered(self, turn: Usage) -> Usage:
        self.turns[turn.thread, turn.id] = turn
        return turn

    def _lifetime(self, thread: str, record: LogRecord, tokens: Tokens) -> int:
        """A response that only reads the cache does not say how long it lasts."""
        if (writes := tokens.cache_creation) and (writes.ephemeral_1h_input_tokens or writes.ephemeral_5m_input_tokens):
            self.lifetimes[thread] = _LIFETIMES["1h" if writes.ephemeral_1h_input_tokens else "5m"]
        elif record.prompt_cache_requested:
            self.lifetimes[thread] = _LIFETIMES.get(str(record.prompt_cache_requested), 0)
        return self.lifetimes.get(thread, 0)


def totals_by_model(recorded: Any) -> dict[str, Usage]:
    return {
        model: Usage(
            id="",
            thread=OVERHEAD,
            model=model,
            input=count(member(used, "inputTokens")),
            output=count(member(used, "outputTokens")),
            cache_read=count(member(used, "cacheReadInputTokens")),
            cache_write=count(member(used, "cacheCreationInputTokens")),
            hour_cache_write=count(member(used, "cacheCreationEphemeral1hInputTokens")),
            usd=dollars(member(used, "costUSD")),
            aside=True,
        )
        for name, used in (recorded or {}).items()
        for model in [name.partition("[")[0]]  # as in claude-opus-4-6[1m]
    }


def less(whole: Usage, parts: Iterable[Usage]) -> Usage:
    """The tokens of `whole` that are in none of its `parts`."""
    left: dict[str, Any] = {name: getattr(whole, name) for name in _COUNTS}
    for part in parts:
        left = {name: max(tokens - getattr(part, name), 0) for name, tokens in left.items()}
    return whole._replace(**left)


def _usage(
    tokens: Tokens,
    turn_id: str,
    thread: str,
    time: float | None,
    model: str,
    *,
    cache_seconds: int = 0,
    response_id: str,
) -> Usage:
    return Usage(
        id=turn_id,
        thread=thread,
        time=time,
        model=model,
        input=count(tokens.input_tokens),
        output=count(tokens.output_tokens),
        cache_read=count(tokens.cache_read_input_tokens),
        cache_write=count(tokens.cache_creation_input_tokens),
        hour_cache_write=count(tokens.cache_creation.ephemeral_1h_input_tokens) if tokens.cache_creation else 0,
        cache_seconds=cache_seconds,
        response_id=response_id,
    )


def _by_iteration(turn: Usage, iterations: list[Tokens]) -> Iterator[Usage]:
    """A response's counts are the sum of its own model's runs, and leave out an advisor's or a compaction's."""

    def part(tokens: Tokens, suffix: str, thread: str) -> Usage:
        model, response_id = str(tokens.model or turn.model), turn.response_id and turn.response_id + suffix
        return _usage(tokens, turn.id + suffix, thread, turn.time, model, response_id=response_id)

    own = [tokens for tokens in iterations if tokens.type == "message"]
    if len(own) > 1:  # only the first was sent the context as it stood
        first = part(own[0], "", turn.thread)._replace(cache_seconds=turn.cache_seconds)
        rest = part(own[1], " continued", turn.thread)
        yield first
        yield less(turn, [first])._replace(id=rest.id, response_id=rest.response_id, aside=True)
    else:
        yield turn
    for number, tokens in enumerate(iterations):
        if tokens.type in ("advisor_message", "compaction"):
            thread = OVERHEAD if tokens.type == "compaction" else ADVISOR
            yield part(tokens, f" {number}", thread)._replace(aside=True)


def _request(turn: Usage) -> tuple[str, int, int, int]:
    return turn.thread, turn.input, turn.cache_read, turn.cache_write
