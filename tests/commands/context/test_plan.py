import json
import sys

import pytest

from cdbsh.core.errors import CdbshError, SealedError
from tests.benchmarks import planner as benchmark
from tests.sessions import Transcript, fake_secret, poisoned

LOG = "nothing of note happened here\n" * 40


def long_session():
    session = Transcript()
    for step in range(8):
        session.run(f"make {step}", LOG)
    session.compact("We built it.")
    session.run("make check", "ok")
    return session


def pages_in(answer):
    return {part["page"] for part in answer["slices"]}


def test_view_gives_cited_slices(attach):
    session = Transcript("Count the rows.")
    session.run("wc -l rows", "12\nrows\n")
    session.reply("Twelve.")
    debugger = attach(session)
    assert debugger.ask("view 3")["slices"] == [
        {"page": 0, "first_line": 1, "last_line": 1, "text": "Count the rows."},
        {"page": 1, "first_line": 1, "last_line": 1, "text": "command: wc -l rows"},
        {"page": 2, "first_line": 1, "last_line": 2, "text": "12\nrows\n"},
    ]
    assert debugger.screen("view").endswith("Before page 3: 11 of 8,000 tokens, in 3 slices of 3 pages.\n")
    assert debugger.screen("view 0").startswith("Nothing comes before page 0")


def test_the_budget_is_a_setting(attach):
    debugger = attach(long_session())
    debugger.evaluate("set view-budget 300")
    assert debugger.ask("view last") == debugger.ask("view -b 300 last")


def test_a_pin_stays_whole_until_it_is_released(attach):
    debugger = attach(long_session())
    assert 2 in debugger.ask("view -b 500 last")["left_out"]
    assert debugger.ask("pin 2")["tokens"] == 300
    answer = debugger.ask("view -b 500 last")
    assert [part["text"] for part in answer["slices"] if part["page"] == 2] == [LOG]
    assert (answer["required"], answer["overflow_tokens"]) == ([0, 2], 0)
    assert pages_in(debugger.ask("view 2")) == {0, 1}
    assert "The pins take 300 of 8,000 tokens." in debugger.screen("pin")
    assert debugger.screen("unpin 2").startswith("No page is pinned")
    assert 2 not in pages_in(debugger.ask("view -b 500 last"))
    with pytest.raises(CdbshError, match="page 2 is not pinned"):
        debugger.ask("unpin 2")


def test_overflow_is_reported_and_leaves_room_for_the_newest_turn(attach):
    debugger = attach(long_session())
    debugger.ask("pin 2")
    debugger.ask("pin 4")
    answer = debugger.ask("view -b 400 last")
    assert answer["overflow_tokens"] == 9 + 600 - 400
    assert pages_in(answer) >= {0, 2, 4, 18}
    assert "(pages 0, 2, 4) exceed the budget by 209 tokens" in debugger.screen("view -b 400 last")
    assert "exceeded the budget in 6 turns" in debugger.screen("plan -b 400")
    assert debugger.ask("unpin")["pages"] == []


def test_sealed_pages_are_left_out_and_named(attach):
    secret = fake_secret()
    debugger = attach(poisoned(secret))
    answer = debugger.ask("view last")
    assert set(answer["sealed"]) == {6}
    assert pages_in(answer) == set(range(12)) - set(answer["sealed"])
    assert secret not in json.dumps([answer, debugger.ask("plan")])
    assert "Sealed, and left out: page 6." in debugger.screen("view last")
    with pytest.raises(SealedError):
        debugger.ask("pin 6")


def test_a_tombstone_takes_a_pinned_page_out_of_the_next_view(attach):
    debugger = attach(long_session())
    debugger.ask("pin 1")
    assert 1 in pages_in(debugger.ask("view last"))
    debugger.evaluate("tombstone 1 private")
    answer = debugger.ask("view last")
    assert 1 in answer["sealed"]
    assert 1 not in pages_in(answer)


def test_a_view_holds_its_own_thread_alone(attach):
    main, helper = long_session(), Transcript("Look around.", agentId="scout", isSidechain=True)
    helper.run("ls", "README")
    helper.reply("One file.")
    main.records += helper.records
    main.reply("Done.")
    debugger = attach(main.bytes())
    threads = [page.thread for page in debugger.image.pages]
    scouts = [number for number, thread in enumerate(threads) if thread == "scout"]
    assert pages_in(debugger.ask(f"view {scouts[-1]}")) == set(scouts[:-1])
    assert pages_in(debugger.ask("view")).isdisjoint(scouts)
    assert [turn["page"] for turn in debugger.ask("plan --thread sc")["turns"]] == [scouts[1]]


def test_an_unseen_page_is_in_no_view(attach):
    debugger = attach(long_session())
    pages = debugger.image.pages
    pages[2] = pages[2]._replace(unseen=True)
    assert pages_in(debugger.ask("view 4")) == {0, 1, 3}
    with pytest.raises(CdbshError, match="never saw page 2"):
        debugger.ask("pin 2")


def test_plan_charts_and_compares_within_80_columns(attach):
    lines = attach(long_session()).screen("plan -b 500").splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[7].endswith("─C")
    assert ["keep", "everything", "1,225", "2,442", "0", "0", "11K", "100%"] in [line.split() for line in lines]
    assert "9 turns took 0 names and 0 lines from earlier pages." in lines


def test_plan_without_calls(attach):
    assert "nothing to replay" in attach(Transcript()).screen("plan")


def test_the_benchmark_sums_a_folder(save, tmp_path, monkeypatch, capsys):
    first = long_session().bytes()
    for content in (first, first.replace(b'"s1"', b'"s2"').replace(b"T09:", b"T10:"), b"not a transcript"):
        save(content)
    monkeypatch.setattr(sys, "argv", ["planner.py", str(tmp_path)])
    benchmark.main()
    printed = capsys.readouterr()
    assert printed.out.startswith("2 sessions, 18 turns")
    assert "| keep everything | 1,225 | 2,442 | 0 | 0 | 100% | 100% |" in printed.out
