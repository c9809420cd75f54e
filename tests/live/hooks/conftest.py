import json

import pytest

from cdbsh.live.hooks.dialect import dialect_of
from cdbsh.live.hooks.entry import Hook, answer


class FakeAgent:
    """Tells the hook, in this process, what an agent would."""

    def __init__(self, name, **options):
        self.hook, self.dialect = Hook(name, **options), dialect_of(name)
        self.common = {"session_id": "s1"}

    def tell(self, moment, **fields):
        name = next(name for name, its in self.dialect.moments.items() if its == moment)
        return answer(self.hook, {"hook_event_name": name} | self.common | fields)

    def call(self, tool, arguments):
        """The decision: deny, ask or None."""
        said = self.tell("call", tool_name=tool, tool_input=arguments)
        return said.get("decision") or said.get("hookSpecificOutput", {}).get("permissionDecision")

    def run(self, command):
        return self.call(self.dialect.shell_tool, {"command": command})

    def ran(self, command, output):
        """The answer to a command's result, as JSON."""
        response = self.dialect.sample_response(output)
        fields = {"tool_name": self.dialect.shell_tool, "tool_input": {"command": command}, "tool_response": response}
        return json.dumps(self.tell("result", **fields))


@pytest.fixture
def fake_agent():
    return FakeAgent


@pytest.fixture(params=["claude", "codex", "gemini"])
def agent(request):
    return FakeAgent(request.param)


@pytest.fixture
def claude():
    return FakeAgent("claude")
