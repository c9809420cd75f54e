import json

import pytest

from tests.sessions import Transcript


def test_a_command_is_printed_once(attach):
    session = Transcript("Go.")
    for output in ("zebra north", "a zebra went south", "two more zebras, to the east"):
        session.run("count zebra --all", output)
    debugger = attach(session)
    screen = debugger.screen("ws zebra")
    assert screen.count("count zebra --all") == 1
    assert all(word in screen for word in ("north", "south", "east", "as #"))


@pytest.mark.parametrize("command", ["ws", "search", "search -F"])
def test_rewound_text_is_marked_wherever_it_is_shown(attach, cdbsh, save, command):
    abandoned = (
        "The queue is walnut.\n" + "".join(f"Step {number} is done.\n" for number in range(60)) + "Walnut queue."
    )
    tree = [(None, "user", "Pick one."), (0, "assistant", abandoned), (0, "assistant", "The queue is quince.")]
    records = [{"type": "session", "version": 3, "id": "p1", "timestamp": "2026-05-01T10:00:00Z", "cwd": "/app"}]
    for number, (parent, role, text) in enumerate(tree):
        link = {"id": f"e{number}", "parentId": None if parent is None else f"e{parent}"}
        records.append(
            {"type": "message", "message": {"role": role, "content": [{"type": "text", "text": text}]}} | link
        )
    path = save("".join(json.dumps(record) + "\n" for record in records).encode())
    cdbsh("sync", path.parent)
    slices = attach(path).screen(f"{command} queue").split("#")[1:]
    assert sum("walnut" in text.lower() for text in slices) >= 2
    assert all(("(rewound)" in text) != ("quince" in text) for text in slices)
    assert command == "search -F" or "quince" in slices[0]
