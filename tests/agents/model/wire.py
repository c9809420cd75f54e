"""What passes between an agent and the mock, whatever the API."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from types import ModuleType

from tests.agents.model.script import Call, Step

OUTPUT_TOKENS = 17


@dataclass
class Conversation:
    """What a request shows the model."""

    system: list[str] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)  # of the messages, whoever spoke
    calls: list[str] = field(default_factory=list)  # their arguments, as JSON
    results: dict[str, str] = field(default_factory=dict)  # by call id
    tools: dict[str, dict] = field(default_factory=dict)  # the schema of each, by name


@dataclass(frozen=True, kw_only=True)
class Request:
    method: str
    path: str
    headers: dict[str, str]  # with names in lower case
    raw: bytes = field(repr=False)
    api: ModuleType | None  # None if it is not for a response

    @cached_property
    def body(self):
        return json.loads(self.raw)

    @cached_property
    def conversation(self):
        return self.api.conversation(self.body) if self.api else Conversation()

    def holds(self, text):
        spellings = (text, json.dumps(text)[1:-1], json.dumps(text, ensure_ascii=False)[1:-1])
        return any(spelling.encode() in self.raw for spelling in spellings)


@dataclass(frozen=True, kw_only=True)
class Response:
    request: Request
    number: int
    step: Step
    call: Call | None  # what the step became, if it calls a tool
    task: str  # of the subagent that asked; empty for the main thread
    scripted: bool  # or else it answers a request on the side, such as for a title

    @property
    def id(self):
        return f"msg_{self.number:06}"

    @property
    def call_id(self):
        return f"call_{self.number:06}"

    @property
    def input_tokens(self):
        """With the cached ones."""
        return self.step.tokens or len(self.request.raw) // 4 + self.step.cached


def text_of(content):
    """The text of a string, or of a list of blocks."""
    if isinstance(content, list):
        return "\n".join(block["text"] for block in content if "text" in block)
    return content or ""
