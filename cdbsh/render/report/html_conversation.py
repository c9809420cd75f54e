"""The conversation as HTML: what was said in full, and the calls folded."""

from collections.abc import Iterable, Iterator, Sequence

from cdbsh.render.blocks import Styled
from cdbsh.render.report.document import Document, Episode, FoldedRun, Move, Quotation, Remark, extent
from cdbsh.render.report.markup import Markup

LONG_LINES, LONG_CHARACTERS = 30, 2500  # a longer prompt was mostly pasted, and scrolls in a box


class HtmlConversation:
    def __init__(self, markup: Markup, document: Document) -> None:
        self._markup, self._findings, self._cited = markup, document.findings_by_page(), document.cited()

    def write(self, episodes: Iterable[Episode]) -> Iterator[str]:
        last_kind = None
        for episode in episodes:
            if isinstance(episode, Remark):
                yield self._remark(episode, goes_on=last_kind == episode.kind == "reply")
                last_kind = episode.kind
            elif isinstance(episode, Move):
                yield self._lone_move(episode)
            else:
                yield self._run(episode)

    def _remark(self, remark: Remark, *, goes_on: bool) -> str:
        """The agent is named once, until someone else speaks."""
        page, text = remark.body.page, remark.body.text
        speaker, time = ("", "") if goes_on else (f"<b>{remark.speaker}</b>", remark.time)
        header = f'{speaker}{self._flags(remark.flags)}<a class="where" href="#p{page}">{time} #{page}</a>'
        is_long = remark.kind == "prompt" and (len(text) > LONG_CHARACTERS or text.count("\n") > LONG_LINES)
        body = f'<div class="body{" long" if is_long else ""}">{self._quotation(remark.body)}</div>'
        if remark.kind == "summary":
            content = f"<details><summary>{header}</summary>{body}</details>"
        else:
            content = f"<header>{header}</header>{body}"
        return f'<article class="said {remark.kind}" id="p{page}">{content}{self._callouts(remark)}</article>\n'

    def _run(self, run: FoldedRun) -> str:
        summary = f'<span class="label">{self._markup.line(run.summary)}</span><span class="where">{extent(run)}</span>'
        moves = "".join(self._move(move, anchored=True) for move in run.moves)
        return f'<details class="run"><summary>{summary}</summary><div class="moves">{moves}</div></details>\n'

    def _lone_move(self, move: Move) -> str:
        """Links lead to its top, and it is open if a finding cites it."""
        is_open = any(quotation.page in self._cited for quotation in move.quotations)
        return f'<div class="lone">{_anchors(move)}{self._move(move, is_open=is_open)}{self._callouts(move)}</div>\n'

    def _move(self, move: Move, *, anchored: bool = False, is_open: bool = False) -> str:
        """A browser unfolds whatever holds a link's target, so in a run the anchors lie within the fold."""
        markup = self._markup
        summary = (
            f'{markup.line(move.what)}<span class="label">{markup.text(move.label)}</span>{self._flags(move.flags)}'
            f'<span class="where">{extent(move)}</span>'
        )
        anchors = _anchors(move) if anchored else ""
        body = "".join(map(self._quotation, move.quotations))
        if move.subagent is not None:
            body += f"<p>{markup.link(move.subagent, 'Read the subagent’s conversation')}</p>"
        state = " open" if is_open else ""
        return f'<details class="move"{state}><summary>{summary}</summary><div>{anchors}{body}</div></details>\n'

    def _quotation(self, quotation: Quotation) -> str:
        if not quotation.text.strip():
            return ""
        if quotation.form == "prose":
            return self._markup.prose(quotation.text)
        if quotation.form == "diff":
            return self._markup.diff(quotation.text)
        return f'<pre class="{quotation.form}">\n{self._markup.text(quotation.text)}</pre>'

    def _flags(self, flags: Sequence[Styled]) -> str:
        return "".join(f'<span class="pill {flag.style}">{self._markup.text(flag.text)}</span>' for flag in flags)

    def _callouts(self, episode: Episode) -> str:
        return "".join(
            f'<aside class="callout {found.kind.style}"><b>{found.kind.text}</b> '
            f'<span>{self._markup.sentence(found.sentence)}</span> <a href="#findings">All findings</a></aside>'
            for quotation in episode.quotations
            for found in self._findings.get(quotation.page, ())
        )


def _anchors(move: Move) -> str:
    return "".join(f'<span id="p{quotation.page}"></span>' for quotation in move.quotations)
