"""The task folders of Cline's older extension."""

import json

import pytest

from cdbsh.core.events import About, Usage
from cdbsh.readers.editors.cline import Cline
from tests.readers.reading import Reading, write

DETAILS = "<environment_details>\n# Current Working Directory (/p) Files\na.py\n</environment_details>"
DIFF = "------- SEARCH\n1\n=======\n2\n+++++++ REPLACE"
EDIT = f"<replace_in_file>\n<path>a.py</path>\n<diff>\n{DIFF}\n</diff>\n</replace_in_file>"
SAVED = '<final_file_content path="a.py">\n2;\n\n</final_file_content>'


def message(role, *texts):
    return {"role": role, "content": [{"type": "text", "text": text} for text in texts]}


def task(reply, *answer):
    return [
        message("user", "<task>\nFix it\n</task>\nAttached", DETAILS),
        message("assistant", reply),
        message("user", *answer),
    ]


@pytest.mark.parametrize("apart", [True, False])
def test_a_call_in_a_reply_gets_its_result(read, apart):
    answer = ["[execute_command for 'make\nall'] Result:", "Command failed with exit code 2.\n<feedback>No</feedback>"]
    reply = "Building.\n<execute_command>\n<command>make\nall</command>\n</execute_command>"
    reading = read(task(reply, *(answer if apart else ["\n".join(answer)]), DETAILS))
    (call,), (result,) = reading.entries("call"), reading.entries("result")
    assert (reading.format, reading.texts("prompt"), reading.texts("reply")) == ("cline", ["Fix it"], ["Building."])
    assert reading.texts("note")[0] == "Attached"
    assert (call.command, result.call_id, result.error, result.exit_code) == ("make\nall", call.call_id, True, 2)


@pytest.mark.parametrize(
    ("answer", "fact"),
    [
        (SAVED, ("edit", "1\n", "2\n")),
        (f"The editor applied the following auto-formatting\n{SAVED}", ("write", "", "2;\n")),
    ],
)
def test_an_edit_is_replayed_unless_the_editor_changed_it(read, answer, fact):
    (call,) = read(task(EDIT, "[replace_in_file for 'a.py'] Result:", answer)).entries("call")
    assert [(one.verb, one.old, one.text) for one in call.facts] == [fact]
    assert call.paths == ("/p/a.py",)


def test_a_refusal_with_words(read):
    feedback = "The user provided the following feedback:\n<feedback>\nLeave it\n</feedback>"
    reading = read(task(EDIT, "[replace_in_file for 'a.py'] Result:", "The user denied this operation.", feedback))
    assert (reading.entries("result")[0].flag, reading.texts("prompt")) == ("rejected", ["Fix it", "Leave it"])


@pytest.mark.parametrize("requests", [1, 2])
def test_a_task_in_its_usual_place_with_its_usage(scratch_home, requests):
    folder = scratch_home / ".config/Code/User/globalStorage/saoudrizwan.claude-dev/tasks/17"
    request = {"say": "api_req_started", "text": json.dumps({"tokensIn": 5, "tokensOut": 9, "cost": 0.5})}
    write(folder / "ui_messages.json", [request] * requests)
    write(folder / "api_conversation_history.json", task("Done.", DETAILS))
    (reading,) = map(Reading, Cline().history())
    assert [(about.id, about.cwd) for about in reading.of(About)] == [("17", "/p")]
    assert [(usage.output, usage.usd, usage.aside) for usage in reading.of(Usage)] == [
        (9, 0.5, requests > 1)
    ] * requests
