import pytest

from cdbsh.core.events import Compacted, Rewind
from cdbsh.core.pages import FileFact

HEADER = {"type": "session", "id": "s", "cwd": "/p", "timestamp": "2026-03-01T09:00:00Z"}


def message(role, **fields):
    return {"type": "message", "message": {"role": role} | fields}


def prompt(name, parent):
    return message("user", content=name) | {"id": name, "parentId": parent}


def test_the_last_branch_stands_even_if_it_was_once_left(read):
    reading = read(HEADER, prompt("a", None), prompt("b", "a"), prompt("x", "a"), prompt("y", "x"), prompt("c", "b"))
    assert reading.order()[1:] == ["prompt"] * 4 + ["Rewind", "prompt"]
    assert reading.of(Rewind) == [Rewind(reading.first("x").id)]


def test_a_missing_parent_abandons_nothing(read):
    assert not read(HEADER, prompt("a", None), prompt("c", "lost")).of(Rewind)


@pytest.mark.parametrize("first_kept", [{"firstKeptEntryId": "b"}, {"firstKeptEntryIndex": 2}])
def test_a_compaction_names_what_it_kept(read, first_kept):
    compaction = {"type": "compaction", "summary": "so far", "tokensBefore": 900} | first_kept
    reading = read(HEADER, prompt("a", None), prompt("b", "a"), prompt("c", "b"), compaction)
    assert reading.of(Compacted) == [Compacted(tokens_before=900, kept=tuple(reading.first(n).id for n in "bc"))]
    assert reading.texts("summary") == ["so far"]


def test_commands_and_extensions_give_notes(read):
    reading = read(
        HEADER,
        message("bashExecution", command="ls", output="a", exitCode=0),
        {"type": "custom_message", "customType": "todo", "content": "seen"},
        {"type": "custom", "data": "state"},
        message("assistant", content=[], stopReason="error", errorMessage="overloaded"),
    )
    assert reading.texts("note") == ["$ ls\na", "seen", "overloaded"]


@pytest.mark.parametrize(
    ("shown", "facts"),
    [
        ("d\ne", (FileFact("/p/a", "read", first_line=4, total_lines=5),)),
        ("d\n\n[7 more lines in file. Use offset=5 to continue.]", ()),
    ],
)
def test_only_a_bare_read_gives_a_fact(read, shown, facts):
    call = {"type": "toolCall", "id": "c", "name": "read", "arguments": {"path": "a", "offset": 4}}
    reading = read(HEADER, message("assistant", content=[call]), message("toolResult", toolCallId="c", content=shown))
    assert reading.first(shown).facts == facts
