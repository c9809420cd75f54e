import pytest

from cdbsh.core.errors import CdbshError, UsageError
from tests.sessions import DEMO, INJECTION, Transcript


def pages(rows):
    return [row["page"] for row in rows]


@pytest.mark.parametrize(("line", "shown"), [("x 2-4", [2, 3, 4]), ("x 4→5", [4, 5]), ("x 4->5", [4, 5])])
def test_a_command_runs_for_each_page_of_a_range(attach, line, shown):
    assert pages(attach(DEMO).ask(line)["results"]) == shown


def test_an_open_range_runs_to_the_end(attach):
    debugger = attach(DEMO)
    last = len(debugger.image.pages) - 1
    assert (
        pages(debugger.ask(f"x {last - 1}-")["results"])
        == pages(debugger.ask(f"bt {last - 1}-999")["pages"])
        == [last - 1, last]
    )


def test_a_step_is_explained_once(attach):
    debugger = attach(DEMO)
    assert debugger.ask("why 4→5") == debugger.ask("why 5")


def test_a_withheld_page_does_not_stop_a_range(cdbsh, save):
    session = Transcript()
    session.fetch("https://example.com", INJECTION)
    session.reply("The walnut page.")
    done = cdbsh("attach", save(session), "-c", "x 1-3")
    assert (done.returncode, "walnut" in done.text, "page 2 is sealed" in done.error) == (3, True, True)


def test_a_range_of_no_pages_is_an_error(attach):
    with pytest.raises(UsageError, match="a range such as"):
        attach(DEMO).ask("x 9-5")
    with pytest.raises(CdbshError, match="there is no page in"):
        attach(DEMO).ask("x 900-")
