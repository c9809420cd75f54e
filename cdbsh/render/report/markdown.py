"""A report as Markdown, for a ticket. Whatever came from a transcript is in a code span or a fence."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

from cdbsh.render.blocks import Chart, Line, Styled, parts_of, text_of
from cdbsh.render.layout import Layout
from cdbsh.render.report.document import (
    Callout,
    Course,
    Document,
    Episode,
    FoldedRun,
    Milestone,
    Move,
    Quotation,
    Remark,
    Unnamer,
    extent,
)
from cdbsh.text.display import one_line, printable
from cdbsh.text.markdown import code_span, fenced

CHART_WIDTH = 90
_MARKS = "P✓C✗"  # where two share a column, the later of these shows


def as_markdown(document: Document, unnamed: Unnamer) -> Iterator[str]:
    return (f"{unnamed(paragraph)}\n\n" for paragraph in _paragraphs(document))


def _paragraphs(document: Document) -> Iterator[str]:
    findings = document.findings_by_page()
    yield f"# Post-mortem: {code_span(document.title)}"
    facts = [f"- **{name}:** {code_span(fact)}" for name, fact in document.facts.items()]
    facts += [f"- **{name}:** {value.text}{detail and f' ({detail})'}" for name, value, detail in document.verdict]
    yield "\n".join(facts)
    yield from map(code_span, document.caveats)
    yield from _section("Findings", (_finding(document, found) for found in document.findings))
    yield from _section("Timeline", _timeline(document))
    yield from _section("Changes", _changes(document))
    yield from _section("Conversation", _conversation(document.conversation, findings))
    yield from _section("Subagents", _subagents(document))
    yield from _section(
        "Withheld",
        (
            f"- **{what}** at {_link(document, page)}: {code_span(advice)} {code_span(source)}"
            for page, what, source, advice in document.withholdings
        ),
    )
    yield f"---\n\n{document.footer}"


def _section(heading: str, paragraphs: Iterable[str]) -> list[str]:
    body = list(paragraphs)
    return [f"## {heading}", *body] if body else []


def _link(document: Document, page: int) -> str:
    return f"[page {page}](#p{page})" if page in document.shown else f"page {page}"


def _finding(document: Document, found: Callout) -> str:
    pages = ", ".join(_link(document, page) for page in found.pages)
    evidence = found.evidence and f"\n  > {code_span(found.evidence)}"
    return f"- **{found.kind.text}** ({pages}): {code_span(found.sentence)}{evidence}"


def _timeline(document: Document) -> Iterator[str]:
    if document.course.windows:
        yield fenced("\n".join(Layout(CHART_WIDTH).lines(_chart(document.course))))
        yield f"{document.course.legend} P is a prompt, ✓ and ✗ are test runs, and C is a compaction."
    for page, time, prompt, outcome, cost in document.chapters:
        facts = ", ".join(filter(None, (time, _plain(outcome), escape(cost))))
        yield f"- {_link(document, page)}: {code_span(prompt)} {facts}"


def _chart(course: Course) -> Chart:
    windows, tokens = dict(course.windows), course.windows[0][1]
    values = [tokens := windows.get(page, tokens) for page in range(course.pages)]
    marks = [(one.page, mark) for one in course.milestones if (mark := _mark(one))]
    marks.sort(key=lambda placed: _MARKS.index(placed[1]))
    return Chart(values, course.times[0], course.times[-1], {page: Styled(mark) for page, mark in marks})


def _mark(milestone: Milestone) -> str:
    if milestone.lane == "Tests":
        return {"good": "✓", "error": "✗"}.get(milestone.style, "")
    return {"Prompts": "P", "Compactions": "C"}.get(milestone.lane, "")


def _changes(document: Document) -> Iterator[str]:
    for file in document.changes.files:
        body = filter(None, (code_span(file.remark), fenced(file.diff, "diff")))
        yield from _folded(f"{file.path} +{file.added:,} −{file.removed:,}", body)
    yield from map(code_span, document.changes.caveats)


def _subagents(document: Document) -> Iterator[str]:
    findings = document.findings_by_page()
    for task, episodes in document.subagents:
        yield f"### {code_span(task)}"
        yield from _conversation(episodes, findings)


def _conversation(episodes: Sequence[Episode], findings: Mapping[int, Sequence[Callout]]) -> Iterator[str]:
    for episode in episodes:
        if isinstance(episode, FoldedRun):
            moves = (paragraph for move in episode.moves for paragraph in _move(move))
            yield from _folded(f"{_plain(episode.summary)} ({extent(episode)})", moves)
        else:
            yield from _remark(episode) if isinstance(episode, Remark) else _move(episode)
        for quotation in episode.quotations:
            yield from (f"> **{one.kind.text}:** {code_span(one.sentence)}" for one in findings.get(quotation.page, ()))


def _remark(remark: Remark) -> Iterator[str]:
    facts = ", ".join(filter(None, (f"page {remark.body.page}", remark.time, *(flag.text for flag in remark.flags))))
    yield f"{_anchors(remark)}**{remark.speaker}** ({facts})"
    yield from _quoted(remark.quotations)


def _move(move: Move) -> Iterator[str]:
    flags = "".join(f" [{flag.text}]" for flag in move.flags)
    yield _anchors(move)
    yield from _folded(f"{extent(move)} {move.what.text} {move.label}{flags}", _quoted(move.quotations))


def _anchors(episode: Episode) -> str:
    return "".join(f'<a id="p{quotation.page}"></a>' for quotation in episode.quotations)


def _quoted(quotations: Iterable[Quotation]) -> Iterator[str]:
    return (fenced(text, "diff" if form == "diff" else "text") for _, text, form in quotations if text.strip())


def _folded(summary: str, paragraphs: Iterable[str]) -> Iterator[str]:
    yield f"<details><summary><code>{escape(printable(one_line(summary, len(summary))))}</code></summary>"
    yield from paragraphs
    yield "</details>"


def _plain(line: Line) -> str:
    return text_of(parts_of(line))
