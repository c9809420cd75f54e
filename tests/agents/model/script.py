"""What a scripted model can do. Each step is one response."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass


@dataclass(frozen=True, kw_only=True)
class Step:
    tokens: int | None = None  # the input to report, by default an estimate; a large one sets off a compaction
    cached: int = 0  # how many of those to report as read from the cache
    thinking: str = ""


@dataclass(frozen=True)
class Say(Step):
    text: str


@dataclass(frozen=True)
class Summary(Say):
    """Unlike other steps, it also answers a request that offers no tools."""


@dataclass(frozen=True)
class ApiError(Step):
    message: str
    status: int = 400


@dataclass(frozen=True, kw_only=True)
class Act(Step):
    """A step that calls a tool."""

    fails: bool = False  # what the test expects of it


@dataclass(frozen=True)
class Call(Act):
    """A call of exactly this tool. The acts below become one, of whichever tool the request offers."""

    name: str
    arguments: dict | str  # a string is free-form input, such as a script
    _: KW_ONLY
    namespace: str = ""  # in the Responses API


@dataclass(frozen=True)
class Run(Act):
    command: str


@dataclass(frozen=True)
class Read(Act):
    path: object


@dataclass(frozen=True)
class Write(Act):
    path: object
    text: str


@dataclass(frozen=True)
class Edit(Act):
    """`old` must be whole lines, with no line end after the last, for the agents that edit by patch."""

    path: object
    old: str
    new: str


@dataclass(frozen=True)
class Delegate(Act):
    """Starts a subagent, whose requests follow a script of their own."""

    task: str
    steps: list
    _: KW_ONLY
    call: Call | None = None  # in place of the usual one
    is_own: Callable | None = None  # whether a request is the subagent's, if the usual test will not do

    def owns(self, request):
        """A subagent is told its task, while its parent has the task only inside a call."""
        if self.is_own:
            return self.is_own(request)
        return request.holds(self.task) and not any(self.task in call for call in request.conversation.calls)
