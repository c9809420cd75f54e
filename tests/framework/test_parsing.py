import pytest

from cdbsh.core.errors import UsageError
from cdbsh.framework.parsing import bind, words
from cdbsh.shell.dispatch import resolve
from tests.sessions import DEMO, Transcript


def bound(line):
    declared, slash, rest = resolve(line)
    return dict(bind(declared.parameters, words(rest), slash))


@pytest.mark.parametrize(
    ("line", "values"),
    [
        ("ws the user's  fee -b 500 --errors", {"question": "the user's  fee", "budget": "500", "errors": True}),
        ("search walnut --since=2w", {"question": "walnut", "since": "2w"}),
        ("ws why pytest -k refund", {"question": "why pytest -k refund"}),
        ("ws what does set -e do?", {"question": "what does set -e do?"}),
        ("ws -- what is --budget", {"question": "what is --budget"}),
        ("grep git push --force", {"pattern": "git push --force"}),
        ('grep "head -n 5"', {"pattern": "head -n 5"}),
        ('grep "a": "b"', {"pattern": '"a": "b"'}),
        ('watch "my notes.txt"', {"path": "my notes.txt"}),
        ("pipe bt | cut -d x", {"line": "bt | cut -d x"}),
    ],
)
def test_the_rest_of_a_line(line, values):
    assert bound(line) == values


@pytest.mark.parametrize(
    "line",
    ["grep error -i", "grep error -n 5", "ws what does set -e", "ws fee --errors please", "clear 3 fine --waive"],
)
def test_an_option_is_never_silently_taken_for_words(line):
    with pytest.raises(UsageError, match="is an option: put it before"):
        bound(line)


def test_a_repeated_filter_adds_and_any_other_repeat_is_refused(attach):
    debugger = attach(DEMO)
    assert {page["kind"] for page in debugger.ask("bt -k prompt -k reply")["pages"]} == {"prompt", "reply"}
    with pytest.raises(UsageError, match="given twice"):
        debugger.ask("ws -b 10 -b 20 fee")


def test_an_rc_file_prints_json_only_when_it_is_all_that_runs(cdbsh, save, scratch_home):
    (scratch_home / ".cdbrc").write_text("set budget 3000\n")
    path = save(Transcript())
    assert cdbsh("attach", path, "--json", "-c", "show budget").answers == [{"settings": {"budget": 3000}}]
    assert len(cdbsh("attach", path, "--json", stdin=b"info\n").answers) == 1
    assert cdbsh("attach", path, "--json", "--batch").answers == [{"message": ""}]


def test_a_question_that_is_no_command_is_pointed_to_ws(attach):
    with pytest.raises(UsageError, match="put `ws` before it"):
        attach(Transcript()).evaluate("which test failed?")
