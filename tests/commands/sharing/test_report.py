from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from cdbsh.core.errors import CdbshError
from tests.sessions import DEMO, Transcript

MARKUP = "</pre></summary></code><script>alert(1)</script><img src=x> ``` [a](http://example.com)\n\n```\n# <iframe>"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.text = set(), ""
        self.feed(html)

    def handle_starttag(self, tag, _):
        self.tags.add(tag)

    def handle_data(self, data):
        self.text += data


def rendered(debugger, name, options=""):
    debugger.ask(f"report {options} {name}")
    text = Path(name).read_text("utf-8")
    return Page(MarkdownIt().render(text) if name.endswith(".md") else text)


@pytest.mark.parametrize("name", ["r.md", "r.html"])
def test_markup_in_a_transcript_stays_text(attach, name):
    session = Transcript(MARKUP, cwd=MARKUP)
    session.tool(MARKUP, {"command": MARKUP}, MARKUP, error=True)
    session.write(MARKUP, MARKUP)
    page = rendered(attach(session), name)
    assert page.tags.isdisjoint({"script", "img", "a", "iframe"})
    assert MARKUP in page.text


@pytest.mark.parametrize("name", ["r.md", "r.html"])
def test_a_report_has_every_part_and_only_the_pages_asked_for(attach, name):
    text = rendered(attach(DEMO), name, "--pages 22-29").text
    parts = [
        "Fix the refund fee",
        "Tokens in the window",
        "2×",
        "shop/fees.py",
        "change this password",
        "[sealed: injection",
    ]
    assert [part for part in parts if part not in text] == []
    assert "Write a test first." in text
    assert "Both tests pass" not in text


def test_a_report_replaces_no_file_unless_forced(attach):
    Path("notes.md").write_text("mine")
    with pytest.raises(CdbshError, match="--force"):
        attach(DEMO).ask("report notes.md")
    assert Path("notes.md").read_text() == "mine"


@pytest.mark.parametrize("name", ["new/r.md", "new/r.html"])
def test_a_report_names_nobody_unless_asked(attach, name):
    session = Transcript("Ask <kim@quill.test> first.", cwd="/home/kimberlee/app")
    session.run("whoami", "kimberlee")
    debugger = attach(session)
    assert "kim" not in rendered(debugger, name).text
    assert "kim@quill.test" in rendered(debugger, name, "--force --keep-names").text
