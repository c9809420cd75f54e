"""The context chart, over a lane for each sort of event. Only the curve is SVG, so no letter is ever stretched."""

from collections.abc import Iterator
from typing import get_args

from cdbsh.render.report.document import Course, Lane, Milestone
from cdbsh.render.report.markup import Markup
from cdbsh.text.wording import rounded


def timeline(course: Course, markup: Markup) -> Iterator[str]:
    yield '<div class="timeline card">'
    if course.windows:
        yield _chart(course)
    for lane in get_args(Lane):
        if marks := [_mark(course, one, markup) for one in course.milestones if one.lane == lane]:
            yield f'<span class="name">{lane}</span><div class="lane {lane.lower()}">{"".join(marks)}</div>\n'
    times = "".join(f"<span>{time}</span>" for time in course.times)
    yield f'<span></span><div class="axis">{times}</div></div>\n'
    yield f'<p class="aside">{course.legend} Click a mark to go there.</p>\n'


def _chart(course: Course) -> str:
    top = course.peak
    steps = "".join(f"H{page}V{top - tokens}" for page, tokens in course.windows[1:])
    outline = f"M0 {top - course.windows[0][1]}{steps}H{course.pages}"
    rules = "".join(
        f'<path class="{one.lane.lower()}" d="M{one.page + 0.5} 0V{top}"/>'
        for one in course.milestones
        if one.lane in ("Prompts", "Compactions")
    )
    return (
        f'<div class="scale name"><span>{rounded(top)}</span><span>Tokens in context</span><span>0</span></div>'
        f'<svg viewBox="0 0 {course.pages} {top}" preserveAspectRatio="none" role="img" aria-label="Context size">'
        f'<path class="area" d="{outline}V{top}H0z"/>{rules}<path class="curve" d="{outline}"/></svg>\n'
    )


def _mark(course: Course, milestone: Milestone, markup: Markup) -> str:
    place = 100 * (milestone.page + 0.5) / course.pages
    title = markup.text(f"#{milestone.page} {milestone.text}")
    return markup.link(milestone.page, "", f'class="{milestone.style}" style="left:{place:.2f}%" title="{title}"')
