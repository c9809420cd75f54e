import random

import pytest

from cdbsh.analysis.retrieval.chunks import line_chunks
from cdbsh.framework.invoke import proceed
from cdbsh.text.encoding import decode, encode
from tests.sessions import DEMO, Transcript


def haystack(*needles):
    session, rng = Transcript("Tidy the project."), random.Random(0)
    words = ["parser", "socket", "render", "buffer", "queue", "widget", "import", "layout", "cursor", "thread"]
    for number in range(12):
        session.run(f"cat part{number}", "\n".join(" ".join(rng.choices(words, k=9)) for _ in range(40)))
    for needle in needles:
        session.run("cat notes", needle)
    return session


def text_of(answer):
    return "".join(part["text"] for part in answer["slices"])


@pytest.mark.parametrize(
    ("question", "needle"),
    [
        ("which migrations failed?", "the migration is failing on step 4"),
        ("retry limit", "const maxRetryLimit = 7"),
        ("max_retry_limit", "MAX_RETRY_LIMIT = 7"),
        ("what is in deploy/values.yaml", "wrote /srv/deploy/values.yaml"),
        ("segfault", "\x1b[1;31msegfault\x1b[0m at 0x10"),
        ("segfault", '{"log": "started\\nsegfault at 0x10"}'),
        ("数据库连接为什么失败", "错误：无法建立数据库连接。"),
        ("タイムアウトの設定", "接続タイムアウトは30秒です"),
        ("ошибка", "Ошибка в строке 4"),
        ('what is "AND" OR NEAR( zebra*', "a zebra"),
    ],
)
def test_the_answer_is_found(attach, question, needle):
    assert needle in text_of(attach(haystack(needle)).ask(f"ws -b 100 {question}"))


def test_a_result_is_found_by_its_calls_words(attach):
    session = haystack()
    session.run("node --version", "v20.11.1")
    assert "v20.11.1" in text_of(attach(session).ask("ws -b 100 which node version?"))


def test_what_the_person_said_is_found_in_other_words(attach):
    session = haystack()
    session.prompt("Never push on Fridays.")
    assert "Fridays" in text_of(attach(session).ask("ws -b 200 what was my rule about the queue?"))


def test_a_page_can_be_named(attach):
    assert attach(haystack("a lone remark")).ask("ws what is on page 26?")["slices"][0]["text"] == "a lone remark"


def test_a_repeated_read_is_shown_once(attach):
    debugger = attach(haystack("   1\tzebra_count = 4\n", "  17\tzebra_count = 4\n", "   1\tzebra_count = 4\n"))
    assert text_of(debugger.ask("ws zebra count")).count("zebra_count") == 1


def test_a_line_whose_value_changed_is_no_repeat(attach):
    line = "const zebra_limit = {}  // how many of them one keeper may bring into the yard at a time\n"
    shown = text_of(attach(haystack(line.format(500), line.format(200))).ask("ws zebra limit"))
    assert "500" in shown and "200" in shown


def test_nothing_matching_is_said(attach):
    assert attach(haystack()).screen("ws what did I say of giraffes?").startswith("Nothing matches")


def test_enter_gives_the_next_best(attach):
    debugger = attach(haystack(*(f"zebra {word}" * 9 for word in ("north", "south", "east"))))
    first = debugger.evaluate("ws -b 30 -k result zebra").result.slices
    second = debugger.again().slices
    assert len(first) == len(second) == 1
    assert first != second


def test_enter_goes_on_until_every_match_was_shown(attach):
    session = Transcript("Tidy the project.")
    for number in range(90):
        session.run("cat notes", f"zebra seen{number} at{number} by{number}")
    debugger = attach(session)
    answer, shown = debugger.evaluate("ws -k result zebra").result, []
    while debugger.again:
        shown += [part.text.split()[1] for part in answer.slices]
        answer = proceed(debugger, debugger.again).result
    assert sorted(shown) == sorted(f"seen{number}" for number in range(90))
    assert "Nothing more" in str(list(answer.show()))


def test_a_damaged_index_is_built_again(attach, scratch_home):
    expected = attach(DEMO).ask("ws refund fee")
    index = min(scratch_home.rglob("index.*"))
    whole = index.read_bytes()
    for damaged in (b"junk" * 99, whole[:8192] + bytes(len(whole) - 8192)):
        index.write_bytes(damaged)
        assert attach(DEMO).ask("ws refund fee") == expected


def test_slices_are_verbatim_cited_and_within_the_budget(attach):
    rng = random.Random(2)
    pieces = ["alpha ", "beta", "日本語", "\n", "\n", "\r\n", "é", "\udcb2", ". ", "x" * 90]
    session = Transcript()
    for _ in range(15):
        session.reply("".join(rng.choices(pieces, k=rng.randrange(1, 400))))
    debugger = attach(session)
    for budget in (1, 2, 9, 40, 300, 2000):
        answer = debugger.ask(f"ws -b {budget} alpha 日本")
        assert 0 < len(encode(text_of(answer))) == answer["bytes_paged_in"] <= 4 * budget
        for part in answer["slices"]:
            lines = debugger.ask(f"x {part['page']}:{part['first_line']}-{part['last_line']}")["text"]
            assert part["text"] in lines + "\n"


def test_chunks_make_up_the_body_and_never_split_a_character():
    rng = random.Random(4)
    for _ in range(200):
        text = "".join(rng.choices(["a", "語" * 70, "\n", " ", "🙂" * 40, "b" * 300], k=rng.randrange(30)))
        chunks = line_chunks(encode(text), 120)
        assert "".join(map(decode, chunks)) == text
        assert all(len(chunk) <= 400 for chunk in chunks)
