import re

import pytest

from tests.sessions import ROOT
from tests.tools import demo, manual


@pytest.mark.parametrize("page", manual.PAGES, ids=lambda page: page.name)
def test_a_generated_page_is_fresh(page):
    text = page.read_text("utf-8")
    assert manual.PAGES[page](text) == text, "run: python -m tests.tools.manual"


def test_the_demo_is_what_its_script_writes():
    assert [path.name for path, content in demo.build().items() if path.read_bytes() != content] == []


def test_every_link_leads_to_a_file():
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    links = [(page, link) for page in pages for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert links
    assert [link for page, link in links if not (page.parent / link).exists()] == []
