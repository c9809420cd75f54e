import os
import random
import subprocess
import sys
from itertools import pairwise

import pytest

from cdbsh.analysis.context.planner import history
from cdbsh.analysis.context.planner.names import names_in
from cdbsh.analysis.context.planner.views import Planner
from tests.sessions import Transcript


def prose(lines):
    return "".join(f"line {number} says nothing that anyone will need again\n" for number in range(lines))


def random_session(seed, steps=25):
    chance = random.Random(seed)

    def text(most_lines):
        def word():
            return chance.choice([f"item_{chance.randrange(300)}", "naïve", "結果", "plain", "\ud83d", "y" * 90])

        lines = range(chance.randint(1, most_lines))
        return "\n".join(" ".join(word() for _ in range(chance.choice([1, 3, 6, 40]))) for _ in lines)

    session = Transcript()
    for _ in range(steps):
        chance.choice([session.reply, session.think, session.prompt])(text(2))
        for call in [session.call("Bash", {"command": text(2)}) for _ in range(chance.randint(1, 2))]:
            session.result(call, chance.choice(["", text(3), text(30)]))
    return session


def held(image, budget, page=-1, pins=()):
    """The text that the view holds of each page."""
    texts = {}
    for part in Planner(image).view(image.pages[page], budget, pins).slices:
        texts[part.page] = texts.get(part.page, "") + part.text
    return texts


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (b"rows.parseRow(row_count, row_count)", (b"parseRow", b"row_count")),
        (b"fixed in 9fceb02.", (b"9fceb02",)),
        (b"see src/date-utils.ts.", (b"date-utils.ts",)),
        (b"test_rows.py", (b"test_rows", b"test_rows.py")),
        (b"Ordinary words, self.name, 123456, ______ and a_b", ()),
    ],
)
def test_names(text, names):
    assert names_in(text) == names


@pytest.mark.parametrize("seed", range(4))
def test_a_view_is_verbatim_ordered_merged_and_within_budget(attach, seed):
    image, chance = attach(random_session(seed)).image, random.Random(seed)
    planner = Planner(image)
    for page in image.pages[::3]:
        budget = chance.choice([1, 60, 400, 2000])
        view = planner.view(page, budget, chance.sample(range(len(image.pages)), 2))
        assert view.size == sum(len(part.text.encode(errors="surrogatepass")) for part in view.slices) <= 4 * budget
        for part in view.slices:
            lines = image.text(image.pages[part.page]).split("\n")[part.first_line - 1 : part.last_line]
            assert part.text.removesuffix("\n") in "\n".join(lines)
            assert part.text.removesuffix("\n").count("\n") == part.last_line - part.first_line
        assert all((one.page, one.last_line) <= (two.page, two.first_line) for one, two in pairwise(view.slices))
        addressed = sorted([*{part.page for part in view.slices}, *view.left_out])
        assert addressed == [earlier.number for earlier in image.pages[: page.number] if earlier.size]


@pytest.mark.parametrize("seed", range(3))
def test_a_view_depends_neither_on_later_pages_nor_on_earlier_views(attach, monkeypatch, seed):
    monkeypatch.setattr(history, "TRACKED_NAMES", 40)
    session = random_session(seed)
    image = attach(session).image
    planner = Planner(image)
    for count in random.Random(seed).sample(range(2, len(session.records)), 6):
        cut = attach(b"".join(session.lines()[:count])).image
        assert planner.view(image.pages[len(cut.pages) - 1], 700) == Planner(cut).view(cut.pages[-1], 700)


def test_a_view_does_not_depend_on_the_hash_seed(save):
    command = [sys.executable, "-m", "cdbsh", "attach", save(random_session(0)), "--json", "-c", "view -b 900 last"]
    answers = {subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12"}
    assert len(answers) == 1


def test_with_room_for_all_each_page_is_one_slice(attach):
    image = attach(random_session(1, steps=5)).image
    slices = Planner(image).view(image.pages[-1], 10**6).slices
    assert [part.text for part in slices] == [image.text(page) for page in image.pages[:-1] if page.size]


def test_an_old_name_stays_in_whole_lines_with_its_call(attach):
    session = Transcript("Tune the importer.")
    session.run("cat notes", prose(40) + "the limit is max_batch_rows\n" + prose(40))
    for _ in range(10):
        session.run("make", prose(20))
    session.reply("Done.")
    image = attach(session).image
    texts = held(image, 700)
    assert texts[0] == "Tune the importer."
    assert texts[1] == "command: cat notes"
    assert "the limit is max_batch_rows\n" in texts[2]
    assert set(texts[2].splitlines()) < set(image.text(image.pages[2]).splitlines())
    assert (texts[21], texts[22]) == ("command: make", prose(20))


@pytest.mark.parametrize(("mentions", "kept"), [("AAAB", "A"), ("AB", "B"), ("A" * 2 + "." * 20 + "B", "B")])
def test_the_name_used_more_or_more_lately_wins_the_last_room(attach, mentions, kept):
    session = Transcript("Go.")
    for mention in mentions:
        if mention == ".":
            session.run("true")
        else:
            session.reply(f"name_{mention} ".ljust(150, "."))
            session.run("true")
    session.run("make", "." * 140)
    session.reply("Done.")
    text = "\n".join(held(attach(session).image, 90).values())
    assert names_in(text.encode()) == (f"name_{kept}".encode(),)


def test_a_huge_newest_result_keeps_both_ends_and_its_call(attach):
    session = Transcript()
    session.run("make", f"starting\n{prose(500)}stopped\n")
    session.reply("Done.")
    texts = held(attach(session).image, 500)
    assert texts[1] == "command: make"
    assert texts[2].startswith("starting\n")
    assert texts[2].endswith("stopped\n")


def test_only_the_prompt_in_force_must_stay(attach):
    session = Transcript("First task.")
    session.run("make", prose(50))
    session.prompt(prose(30))
    session.run("make", prose(50))
    session.reply("Done.")
    texts = held(attach(session).image, 450)
    assert texts[3] == prose(30)
    assert 0 not in texts


def test_the_names_tracked_are_bounded_and_the_hot_ones_survive(attach, monkeypatch):
    monkeypatch.setattr(history, "TRACKED_NAMES", 20)
    session = Transcript()
    for step in range(20):
        session.run("make hot_target", " ".join(f"cold_{step}_{number}" for number in range(15)))
    image, past = attach(session).image, history.History()
    for page in image.pages:
        past.add(page, image.read(page))
        assert len(past.usage) <= 40
    assert past.usage[b"hot_target"].weight == 20 * history.WRITTEN_WEIGHT


def test_ascending_views_take_in_each_page_once(attach, monkeypatch):
    debugger, added, add = attach(random_session(2, steps=5)), [], history.History.add

    def counting(self, page, body):
        added.append(page.number)
        add(self, page, body)

    monkeypatch.setattr(history.History, "add", counting)
    for number in (3, 3, 8, 12):
        debugger.ask(f"view {number}")
    assert added == list(range(12))
