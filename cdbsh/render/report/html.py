"""A report as one HTML page, with no scripts and nothing to fetch."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.resources import files

from cdbsh.render.report.document import Callout, Chapter, Document, Unnamer, pages_in
from cdbsh.render.report.html_conversation import HtmlConversation
from cdbsh.render.report.html_timeline import timeline
from cdbsh.render.report.markup import Markup
from cdbsh.text.wording import counted

FINDINGS_UNFOLDED = 6
ROWS_UNFOLDED = 10
DIFF_LINES_UNFOLDED = 80  # in all files together

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
"""


def as_html(document: Document, unnamed: Unnamer) -> Iterator[str]:
    return _HtmlPage(document, unnamed).write()


class _HtmlPage:
    def __init__(self, document: Document, unnamed: Unnamer) -> None:
        self._document = document
        self._markup = Markup(unnamed, document.shown)
        self._conversation = HtmlConversation(self._markup, document)

    def write(self) -> Iterator[str]:
        document, text = self._document, self._markup.text
        sections: dict[str, Iterable[str] | None] = {
            "Findings": self._findings() if document.findings else None,
            "Timeline": self._timeline(),
            "Changes": self._changes() if document.changes.files or document.changes.caveats else None,
            "Conversation": self._conversation.write(document.conversation) if document.conversation else None,
            "Subagents": self._subagents() if document.subagents else None,
            "Withheld": self._withholdings() if document.withholdings else None,
        }
        present = {heading: parts for heading, parts in sections.items() if parts}
        style = files(__package__).joinpath("style.css").read_text("utf-8")
        yield f"{_HEAD}<title>{text(document.title)}</title>\n<style>\n{style}</style>\n"
        links = "".join(f'<a href="#{heading.lower()}">{heading}</a>' for heading in present)
        yield f'<nav><div><a href="#top"><b>Post-mortem</b></a>{links}</div></nav>\n<main>\n'
        yield from self._verdict()
        for heading, parts in present.items():
            yield f'<section><h2 id="{heading.lower()}">{heading}</h2>\n'
            yield from parts
            yield "</section>\n"
        yield f"<footer>{text(document.footer)}</footer></main></html>\n"

    def _verdict(self) -> Iterator[str]:
        document, text = self._document, self._markup.text
        facts = "".join(f"<div><dt>{name}</dt><dd>{text(fact)}</dd></div>" for name, fact in document.facts.items())
        yield f'<h1>{text(document.title)}</h1>\n<dl class="facts">{facts}</dl>\n<dl class="tiles">'
        for name, value, detail in document.verdict:
            yield (
                f'<div class="card"><dt>{name}</dt><dd class="figure {value.style}">{text(value.text)}</dd>'
                f"<dd>{text(detail)}</dd></div>"
            )
        yield "</dl>\n"
        yield from (f'<p class="callout warning"><span>{text(caveat)}</span></p>\n' for caveat in document.caveats)

    def _findings(self) -> Iterator[str]:
        yield from _card(list(map(self._finding, self._document.findings)), FINDINGS_UNFOLDED, "more finding")
        yield '<p class="aside">Findings come from rules, with no model. Read the evidence before you act on one.</p>\n'

    def _finding(self, found: Callout) -> str:
        markup = self._markup
        evidence = found.evidence and f"<blockquote>{markup.text(found.evidence)}</blockquote>"
        pages = " ".join(markup.link(page, f"#{page}") for page in found.pages)
        return (
            f'<div class="finding"><div><span class="pill {found.kind.style}">{found.kind.text}</span></div>'
            f"<div>{markup.link(found.page, markup.sentence(found.sentence))}{evidence}</div>"
            f'<div class="cited">{pages}</div></div>\n'
        )

    def _timeline(self) -> Iterator[str]:
        yield from timeline(self._document.course, self._markup)
        if len(self._document.chapters) > 1:
            yield from _card(list(map(self._chapter, self._document.chapters)), ROWS_UNFOLDED, "more prompt")

    def _chapter(self, chapter: Chapter) -> str:
        markup = self._markup
        cells = (
            f'<span class="dim">{chapter.time}</span><span class="label">{markup.text(chapter.prompt)}</span>'
            f'<span class="outcome">{markup.line(chapter.outcome)}</span><span>{markup.text(chapter.cost)}</span>'
        )
        return markup.link(chapter.page, cells, 'class="chapter"')

    def _changes(self) -> Iterator[str]:
        changes, markup = self._document.changes.files, self._markup
        state = " open" if sum(file.diff.count("\n") for file in changes) <= DIFF_LINES_UNFOLDED else ""
        rows = [
            f'<details class="file"{state}><summary><span class="label">{markup.text(file.path)}</span>'
            f'<span class="good">+{file.added:,}</span><span class="error">−{file.removed:,}</span></summary>'
            f'<p class="aside">{markup.sentence(file.remark)}</p>{markup.diff(file.diff)}</details>\n'
            for file in changes
        ]
        yield from _card(rows, ROWS_UNFOLDED, "more file")
        yield from (f'<p class="aside">{markup.sentence(caveat)}</p>\n' for caveat in self._document.changes.caveats)

    def _subagents(self) -> Iterator[str]:
        cited = self._document.cited()
        for task, episodes in self._document.subagents:
            pages = pages_in(episodes)
            yield (
                f'<details class="subagent card"{"" if cited.isdisjoint(pages) else " open"}><summary>'
                f'<span class="label">{self._markup.text(task)}</span>'
                f'<span class="where">{counted(len(pages), "page")}</span></summary><div>'
            )
            yield from self._conversation.write(episodes)
            yield "</div></details>\n"

    def _withholdings(self) -> Iterator[str]:
        markup = self._markup
        rows = [
            f'<div class="finding"><div><span class="pill sealed">{markup.text(what)}</span></div>'
            f'<div>{markup.sentence(advice)}<div class="aside">{markup.text(source)}</div></div>'
            f'<div class="cited">{markup.link(page, f"#{page}")}</div></div>\n'
            for page, what, source, advice in self._document.withholdings
        ]
        return _card(rows, FINDINGS_UNFOLDED, "other")


def _card(rows: Sequence[str], unfolded: int, noun: str) -> Iterator[str]:
    """The first rows, and the rest in a fold."""
    if len(rows) > unfolded + 1:
        summary = f"<summary>{counted(len(rows) - unfolded, noun)}</summary>"
        rows = [*rows[:unfolded], f'<details class="more">{summary}', *rows[unfolded:], "</details>"]
    if rows:
        yield from ('<div class="card rows">', *rows, "</div>\n")
