from html.parser import HTMLParser
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from cdbsh.core.errors import CdbshError
from cdbsh.render.report.markup import Markup
from tests.sessions import DEMO, FIXTURES, Transcript, fake_secret, poisoned

MARKUP = "</pre></summary></code><script>alert(1)</script><img src=x> ``` [a](http://example.com)\n\n```\n# <iframe>"
LIVE_TAGS = {"script", "img", "iframe", "link", "form", "object", "base"}

both_formats = pytest.mark.parametrize("name", ["r.md", "r.html"])


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.html, self.tags, self.text, self.links, self.ids = html, set(), "", [], []
        self.folds, self.folded_ids, self.in_style = [], set(), False
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        attributes, self.in_style = dict(attributes), tag == "style"
        self.tags.add(tag)
        self.links += [attributes[name] for name in ("href", "src") if name in attributes]
        if "id" in attributes:
            self.ids.append(attributes["id"])
            if not all(self.folds):
                self.folded_ids.add(attributes["id"])
        if tag == "details":
            self.folds.append("open" in attributes)

    def handle_endtag(self, tag):
        if tag == "details":
            self.folds.pop()

    def handle_data(self, data):
        self.text += "" if self.in_style else data

    @property
    def stray_links(self):
        return set(self.links) - {"#top", *(f"#{name}" for name in self.ids)}


def rendered(debugger, name, options=""):
    debugger.ask(f"report {options} {name}")
    text = Path(name).read_text("utf-8")
    return Page(MarkdownIt().render(text) if name.endswith(".md") else text)


@both_formats
def test_markup_in_a_transcript_stays_text(attach, name):
    session = Transcript(MARKUP, cwd=MARKUP, gitBranch=MARKUP)
    session.tool(MARKUP, {"command": MARKUP}, MARKUP, error=True)
    session.write(MARKUP, MARKUP)
    session.run(f"pytest '\"{MARKUP}'", f"FAILED {MARKUP}\n1 failed in 0.1s", error=True)
    session.reply(MARKUP, model=MARKUP)
    session.prompt(f"That is wrong. {MARKUP}")
    page = rendered(attach(session), name)
    assert page.tags.isdisjoint(LIVE_TAGS)
    assert page.stray_links == set()
    assert MARKUP in page.text


PIECES = ["[a]", "(http://x.test)", "(#p1)", "<http://x.test>", "![", "]", "<img src=x>", "```", "diff", "\n", '"', "`"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from([*PIECES, "[a]: /b", "&#x202e;", "\x1b", "|", "-", " ", "# ", "()"])).map("".join))
def test_no_markdown_gives_a_link_or_a_control(text):
    page = Page(Markup(str, set()).prose(text))
    assert (page.links, page.tags & LIVE_TAGS) == ([], set())
    assert page.text.replace("\n", "").isprintable()


def test_a_reply_is_rendered_and_its_links_can_be_read(attach):
    session = Transcript()
    session.reply("**Done**, see [the docs](https://docs.test/a).\n\n| a | b |\n|---|---|\n| 1 | 2 |")
    page = rendered(attach(session), "r.html")
    assert {"strong", "table"} <= page.tags
    assert "Done, see the docs (https://docs.test/a)." in page.text


@both_formats
def test_the_verdict_comes_first_and_nothing_is_said_of_storage(attach, name):
    text = rendered(attach(DEMO), name).text
    parts = [
        "Fix the refund fee",
        "claude-sonnet-4-5",
        "fix-refund-fee",
        "4 runs, 3 red",
        "$0.12",
        "4 min",
        "The agent said that the tests pass",
        "The context held at most",
        '+    tier = account["tier"].strip().lower()',
        "so the basic fee applies",
        "Only shop/fees.py reads it",
        "change this password",
    ]
    places = [text.index(part) for part in parts[:-2]] + [text.rindex(part) for part in parts[-2:]]
    assert places == sorted(places)
    assert [word for word in ("heavy", "benign", "carried", "swap", "blob") if word in text] == []


@both_formats
def test_each_finding_leads_to_a_place_that_is_not_folded_away(attach, name):
    debugger = attach(DEMO)
    page = rendered(debugger, name)
    cited = {f"p{number}" for found in debugger.ask("analyze")["findings"] for number in found["pages"]}
    assert {f"#{anchor}" for anchor in cited} <= set(page.links)
    assert cited <= set(page.ids) - page.folded_ids
    assert "p5" in page.folded_ids


@both_formats
def test_every_page_of_the_demo_stands_once(attach, name):
    debugger = attach(DEMO)
    anchors = [anchor for anchor in rendered(debugger, name).ids if anchor[1:].isdecimal()]
    assert sorted(anchors) == sorted(f"p{page.number}" for page in debugger.image.pages)


@pytest.mark.parametrize("sample", sorted((FIXTURES / "formats").iterdir()), ids=lambda path: path.name)
def test_every_format_gives_a_page_whose_links_all_lead_somewhere(attach, sample):
    page = rendered(attach(sample), "r.html")
    assert "conversation" in page.ids
    assert page.stray_links == set()


def test_the_timeline_marks_prompts_test_runs_and_compactions(attach):
    html = rendered(attach(DEMO), "r.html").html
    marks = ["#25 Leave shop/importer.py", "#29 failed: pytest -q", "#42 passed: pytest -q", "#35 compaction"]
    assert [mark for mark in marks if f'title="{mark}' not in html] == []


@both_formats
def test_a_part_quotes_nothing_of_the_other_pages(attach, name):
    page = rendered(attach(DEMO), name, "--pages 22-29")
    assert [part for part in ("Write a test first.", "[sealed: injection", "22 to 29") if part not in page.text] == []
    assert [part for part in ("tests pass", "strip()", "is gold but", "cat .env", "I told") if part in page.html] == []
    assert page.stray_links == set()


@both_formats
def test_what_is_sealed_stays_out(attach, name):
    secret = fake_secret(3)
    session = poisoned(secret)
    session.edit("/srv/app/a.env", "A=1", "A=2", before=f"A=1\nlogin {secret}\n")
    html = rendered(attach(session), name).html
    assert "walrus" in html
    assert [text for text in (secret, "heron_accounts") if text in html] == []


def test_a_long_result_keeps_both_ends(attach):
    session = Transcript()
    session.run("make", "first words\n" + "".join(f"built part {n}\n" for n in range(5000)) + "last words")
    text = rendered(attach(session), "r.html").text
    assert [part for part in ("first words", "characters left out", "last words") if part not in text] == []
    assert len(text) < 22_000


def test_a_file_that_cannot_be_rebuilt_shows_its_edits(attach):
    session = Transcript()
    session.edit("/srv/app/a.py", "limit = 1", "limit = 2")
    changes = rendered(attach(session), "r.md").text.partition("Changes")[2].partition("Conversation")[0]
    assert "-limit = 1\n+limit = 2" in changes


def test_a_title_that_was_cut_says_so(attach):
    assert "carefully…</h1>" in rendered(attach(Transcript("carefully " * 30)), "r.html").html


def test_a_report_replaces_no_file_unless_forced(attach):
    Path("notes.md").write_text("mine")
    with pytest.raises(CdbshError, match="--force"):
        attach(DEMO).ask("report notes.md")
    assert Path("notes.md").read_text() == "mine"


@pytest.mark.parametrize("name", ["new/r.md", "new/r.html"])
@pytest.mark.parametrize("owner", ["kimberlee", "kim"])
def test_a_report_names_nobody_unless_asked(attach, name, owner):
    session = Transcript("Ask <kim@quill.test> first.", cwd=f"/home/{owner}/app")
    session.run("whoami", owner)
    session.edit(f"/home/{owner}/app/a.py", "a = 1", "a = 2", before="# by kim@quill.test\na = 1\n")
    session.reply(f"See [it](/home/{owner}/app/a.py).")
    debugger = attach(session)
    assert "kim" not in rendered(debugger, name).html
    assert "kim@quill.test" in rendered(debugger, name, "--force --keep-names").text


def test_a_name_that_is_a_word_of_html_leaves_the_page_whole(attach):
    page = rendered(attach(Transcript("Look in /home/white/app.", cwd="/home/white/app")), "r.html")
    assert "white" not in page.text
    assert "white-space" in page.html


def test_a_random_string_that_only_a_diff_holds_is_listed(attach):
    session, string = Transcript(), fake_secret(8, 32)
    session.edit("/srv/app/a.py", "a = 1", "a = 2", before=f"# {string}\na = 1\n")
    assert attach(session).ask("report r.html")["left"] == [{"page": 1, "text": string}]


@pytest.mark.parametrize("before", [90, 190, 9990])
def test_a_cut_leaves_no_half_of_an_address(attach, before):
    words = "".join(f"{number:04} " for number in range(4000))
    session = Transcript(f"{words[:before]}kimber@quill.test {words}")
    session.prompt("Thanks.")
    assert "kimb" not in rendered(attach(session), "r.html").html


def test_a_fold_counts_its_own_calls_and_not_its_subagents(attach):
    assert "2 calls, 1 subagent · Agent, WebFetch" in rendered(attach(DEMO), "r.html", "--pages 13-22").text
