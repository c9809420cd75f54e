import pytest

import cdbsh
from tests.sessions import DEMO, Transcript


@pytest.fixture
def demo(attach):
    return attach(DEMO)


def numbers(answer):
    return [page["page"] for page in answer["pages"]]


@pytest.mark.parametrize(
    ("options", "pages"),
    [
        ("2", [50, 51, 52]),
        ("-3", [0, 1, 2, 3]),
        ("--tool get_account", [2, 3, 36, 37]),
        ("-k summary", [35]),
        ("--thread a7 --kind reply", [19]),
        ("--errors 1", [48, 49]),
        ("--sealed", [10, 11, 22]),
    ],
)
def test_bt_filters(demo, options, pages):
    assert numbers(demo.ask(f"bt {options}")) == pages


def test_on_screen_a_call_and_its_result_share_a_row(demo):
    assert demo.screen("bt -t grep --thread main", 100).splitlines()[1] == " 4→5  09:00:19  Grep  12 KB  refund_fee"
    assert demo.screen("bt -t grep --thread main", 80).splitlines()[1] == " 4→5  09:00:19  Grep  refund_fee"


def test_enter_continues(demo):
    demo.ask("bt 1")
    assert [page.page for page in demo.again().result.pages] == [50, 51]
    demo.ask("x 7:1-2")
    assert demo.again().result.text == "3\tfrom decimal import Decimal\n4\t"
    demo.ask("x 7")
    assert demo.again().result.page == 8


def test_x_formats(demo):
    assert demo.screen("x/r 12") == "count(*)\n312"
    assert "00000000  63 6f 75 6e 74" in demo.screen("x/x 12")
    assert demo.screen("x 12:2").endswith("    2  312\n")
    assert demo.screen("x 31").splitlines()[1:] == ["shop/fees.py", '-account["tier"]', '+account["tier"].lower()']


def test_grep_gives_lines_with_their_context(attach):
    session = Transcript()
    session.run("cat log", "one\nthe user's É\\d fee\nthree\n")
    debugger = attach(session)
    (match,) = debugger.ask(r"grep -i -C1 user's é\\d")["matches"]
    assert (match["page"], match["line"], match["before"], match["after"]) == (2, 2, ["one"], ["three"])
    assert [match["line"] for match in debugger.ask("grep -k result ^")["matches"]] == [1, 2, 3]
    assert debugger.ask(r"grep one\sthe")["matches"] == []
    assert [match["page"] for match in debugger.ask("grep --map cat log")["matches"]] == [1, 2]


def test_info_accounts_for_every_byte(demo):
    info, pages = demo.ask("info"), demo.ask("bt")["pages"]
    assert (info["pages"], info["benign"], info["sealed"], info["heavy"], info["threads"]) == (53, 50, 3, 1, 2)
    distinct = {page["digest"] or page["page"]: page["bytes"] for page in pages}
    assert info["raw_bytes"] - info["dedup_saved"] == sum(distinct.values())


def test_the_python_api_has_the_same_commands():
    debugger = cdbsh.attach(DEMO)
    assert debugger.x(12).text == debugger.run("x 12").text == debugger.text("x/r 12")
    assert [page.page for page in debugger.bt(kind="summary").pages] == [35]
    with pytest.raises(cdbsh.SealedError):
        debugger.x(22)
    stub = cdbsh.admit(b"".join(b"line %d\n" % number for number in range(900)))
    assert cdbsh.fetch(stub.address).endswith(b"line 899\n")


def test_a_results_colour_codes_are_shown_only_on_request(attach):
    session = Transcript()
    session.run("make", "\x1b[31mred\x1b[0m\x1b[2J")
    debugger = attach(session)
    assert debugger.screen("x 2").splitlines()[-1] == "red\\x1b[2J"
    assert "\\x1b[31mred" in debugger.screen("x/t 2")
