import os
import sys
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

from cdbsh.mcp import MOST_TOKENS, NOTICE, LibraryTools
from cdbsh.shell.dispatch import Shell
from tests.sessions import DEMO, Transcript


def test_the_sdks_client_gets_gated_cited_text(cdbsh, scratch_home):
    cdbsh("sync", DEMO)
    (scratch_home / ".cdbrc").write_text("tombstone 7 from the rc file\n")

    async def converse():
        server = StdioServerParameters(
            command=sys.executable, args=["-m", "cdbsh", "mcp", "--all"], env=dict(os.environ)
        )
        async with Client(server) as client:
            calls = [
                ("search", {"question": "gold refund fee", "budget": 500}),
                ("x", {"session": "last", "page": "7:8"}),
                ("x", {"session": "last", "page": 22}),
            ]
            return (await client.list_tools()).tools, [await client.call_tool(*call) for call in calls]

    tools, (searched, shown, refused) = anyio.run(converse)
    offered = {tool.name: tool.input_schema["properties"] for tool in tools}
    assert {"sessions", "search", "bt", "ws", "why", "info_threads"} < offered.keys()
    assert offered.keys().isdisjoint({"clear", "peek", "pipe", "source", "attach", "report", "tombstone", "set"})
    assert offered["x"].keys() == {"session", "page", "skip"}
    assert searched.content[0].text.startswith(NOTICE)
    assert '"gold": Decimal("25.00")' in shown.content[0].text
    assert refused.is_error
    assert "page 22 is sealed" in refused.content[0].text


def test_no_path_is_opened_or_written(cdbsh):
    cdbsh("sync", DEMO)
    tools = LibraryTools(Shell())
    assert tools.call("x", {"session": str(DEMO)})[1]
    assert tools.call("x", {"session": "last", "save": "out.png"})[1]
    assert list(Path.cwd().iterdir()) == []


def test_an_answer_is_bounded_and_cannot_close_its_fence(cdbsh, save):
    cdbsh("sync", save(Transcript("```\n````\nfree at last\n" + "".join(f"line {n}\n" for n in range(9000)))))
    text, _ = LibraryTools(Shell()).call("x", {"session": "last", "page": 0})
    assert len(text) < 4 * MOST_TOKENS + 300
    assert [line for line in text.splitlines() if line.startswith("`````")] == ["`````untrusted", "`````"]
