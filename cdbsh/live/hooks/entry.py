"""`cdbsh hook AGENT`: one event on stdin, one answer on stdout. The agent waits, so imports are put off."""

import json
import signal
import sys
from contextlib import suppress
from typing import NamedTuple, NoReturn

from cdbsh.core.errors import CdbshError, LimitError, UsageError
from cdbsh.live.hooks.dialect import AGENTS, TIMEOUT_SECONDS, Dialect, HookEvent, Json, dialect_of
from cdbsh.text.members import readable

BLOCKING_EXIT = 2
DEADLINE_SECONDS = TIMEOUT_SECONDS - 10  # an agent that gives up on a hook sends the original
_BACKGROUND = "--background"
_FOR_AN_AGENT = "`cdbsh hook` is for an agent to run; `cdbsh install AGENT` sets it up"


class Hook(NamedTuple):
    """The hook as `install` set it up."""

    agent: str
    gates: tuple[str, ...] = ()
    page_out: int | None = None

    @property
    def program(self) -> list[str]:
        """It starts in the project's folder, so -E and -P keep the project's modules from standing in for ours."""
        gates = [word for gate in self.gates for word in ("--gate", gate)]
        paging = [] if self.page_out is None else ["--page-out", str(self.page_out)]
        return [sys.executable, "-E", "-P", "-m", "cdbsh", "hook", self.agent, *gates, *paging]

    @property
    def in_background(self) -> list[str]:
        return [*self.program, _BACKGROUND]

    @classmethod
    def of(cls, arguments: list[str]) -> "Hook":
        agent, *rest = arguments or [""]
        options = list(zip(rest[::2], rest[1::2], strict=False))
        gates = tuple(value for name, value in options if name == "--gate")
        sizes = [int(value) for name, value in options if name == "--page-out" and value.isdecimal()]
        if agent not in AGENTS or 2 * (len(gates) + len(sizes)) != len(rest):
            raise UsageError(_FOR_AN_AGENT)
        return cls(agent=agent, gates=gates, page_out=min(sizes, default=None))


def main(arguments: list[str]) -> int:
    try:
        hook = Hook.of([word for word in arguments if word != _BACKGROUND])
        told = _told()
        if _BACKGROUND in arguments:
            from cdbsh.live.hooks.keeping import Job, keep

            keep(Job(**told), hook.gates)
            return 0
        if hasattr(signal, "alarm"):
            signal.signal(signal.SIGALRM, _give_up)
            signal.alarm(DEADLINE_SECONDS)
        if said := answer(hook, told):  # Claude Code would hand even "{}" to its summariser, as an instruction
            sys.stdout.write(json.dumps(said))
        sys.stdout.flush()
    except Exception as error:
        sys.stderr.write(f"cdbsh: {_cause(error)}\n")
        sys.stderr.flush()
        return BLOCKING_EXIT
    return 0


def _told() -> Json:
    with suppress(ValueError):
        if isinstance(told := json.loads(sys.stdin.buffer.read()), dict):
            return told
    raise UsageError(f"the input is not a JSON object. {_FOR_AN_AGENT}")


def answer(hook: Hook, told: Json) -> Json:
    dialect = dialect_of(hook.agent)
    event = dialect.event(told)
    try:
        return _answer(hook, dialect, event)
    except Exception as error:
        return _after_failure(dialect, event, _cause(error))


def _answer(hook: Hook, dialect: Dialect, event: HookEvent) -> Json:
    match event.moment:
        case "call":
            from cdbsh.live.hooks.calls import before_call

            return before_call(dialect, event, hook.gates)
        case "result":
            return _on_result(hook, dialect, event) or _handed_back(hook, dialect, event)
        case "prompt":
            return _on_prompt(hook, dialect, event) or _handed_back(hook, dialect, event)
        case "start":
            return _handed_back(hook, dialect, event)
        case "compaction" | "end":
            from cdbsh.live.hooks.keeping import start_in_background

            if event.moment == "compaction" and (skipping := dialect.skipping_compaction(event)):
                return skipping
            start_in_background(hook.in_background, event)
    return {}


def _on_result(hook: Hook, dialect: Dialect, event: HookEvent) -> Json:
    from cdbsh.live.hooks.consent import after_call
    from cdbsh.live.hooks.results import ResultScreen

    screen = ResultScreen(event, hook.gates, hook.page_out)
    screen.admission.hear(readable(event.arguments))
    after_call(event)
    return dialect.screened(event, screen)


def _on_prompt(hook: Hook, dialect: Dialect, event: HookEvent) -> Json:
    """No hook can change a prompt. But what it holds is known from then on, and a file in it can be stopped."""
    from cdbsh.gates.chain import Chain
    from cdbsh.live.admission import Admission
    from cdbsh.live.hooks.mentions import PERSON, Mentions

    admission = Admission(Chain(hook.gates), event.session)
    admission.hear(event.prompt)
    Mentions(event.session).add(PERSON, admission.admit(event.prompt, "prompt").text)
    if event.attached and (reason := admission.admit(event.attached, "note").reason):
        advice = "Name it without the @, and the agent will read it through the gate."
        return dialect.refusal(event, f"cdbsh: this was not sent, since a file in it is sealed ({reason}). {advice}")
    return {}


def _handed_back(hook: Hook, dialect: Dialect, event: HookEvent) -> Json:
    try:
        if event.is_subagents or not event.transcript:
            return {}
        from cdbsh.live.hooks import keeping

        if dialect.has_just_compacted(event):
            keeping.ask_for_hand_back(hook.in_background, event)
        return dialect.context(event, keeping.hand_back(event))
    except (CdbshError, OSError) as error:  # no reason to withhold a result that has passed
        return {"systemMessage": f"cdbsh could not hand back what the compaction dropped: {_cause(error)}"}


def _after_failure(dialect: Dialect, event: HookEvent, cause: str) -> Json:
    """Nothing from outside goes on unscreened. But the person is never kept from speaking to their agent."""
    if event.moment == "result":
        from cdbsh.live.hooks.results import BrokenScreen

        return dialect.screened(event, BrokenScreen(event, cause))
    if event.moment == "call":
        return dialect.question(event, f"cdbsh could not check this call: {cause}.")
    if event.attached:
        return dialect.refusal(event, f"cdbsh could not screen the files in this prompt: {cause}.")
    return {"systemMessage": f"cdbsh's hook failed: {cause}"}


def _cause(error: Exception) -> str:
    """Only our own messages and the system's are known to quote nothing."""
    return str(error) if isinstance(error, CdbshError | OSError | ImportError) else type(error).__name__


def _give_up(*_: object) -> NoReturn:
    raise LimitError(f"it took over {DEADLINE_SECONDS} seconds")
