"""What a report says before its conversation: the verdict, the findings, the timeline and the changes."""

from collections.abc import Iterator, Sequence, Set

from cdbsh.analysis.context.window import recorded_turns
from cdbsh.analysis.cost.spending import Charge
from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.runs import Run
from cdbsh.analysis.steps import gist, open_text
from cdbsh.commands.causes.analyze import kind_label
from cdbsh.commands.pages.info import Info
from cdbsh.commands.pages.outline import OutlineRow
from cdbsh.commands.sharing.reporting.wording import RUN_OUTCOMES, activity_line, opening
from cdbsh.core.pages import MAIN
from cdbsh.image.safe import Image
from cdbsh.render.blocks import Style, Styled, dim
from cdbsh.render.report.document import Callout, Chapter, Course, FileChanges, Lane, Milestone, Tile
from cdbsh.text.wording import clock, counted, dollars, duration, first_few, rounded

PAGES_CITED = 4
TIMES_ON_AXIS = 5


def title(image: Image) -> str:
    """One that is the start of a longer prompt ends after a whole word, and says that it goes on."""
    first = next((page for page in image.pages if page.kind == "prompt"), None)
    if first and image.title and gist(image, first).startswith(image.title) and gist(image, first) != image.title:
        return opening(f"{image.title}…")
    return image.title or "An untitled session"


def facts(about: Info) -> dict[str, str]:
    known = {
        "Agent": about.agent,
        "Model": first_few(about.models, 3),
        "Branch": about.branch,
        "Folder": about.cwd,
        "Started": clock(about.started, "%Y-%m-%d %H:%M %Z"),
    }
    return {name: fact for name, fact in known.items() if fact}


def caveats(about: Info) -> list[str]:
    """What could not be read, which every answer should own up to."""
    unread = about.damaged_lines + sum(about.skipped.values())
    found = [about.caveat, f"{counted(unread, 'line')} of the transcript could not be read." if unread else ""]
    return list(filter(None, found))


def tiles(
    about: Info, found: Sequence[Diagnosis], runs: Sequence[Run], spent: Charge, changes: FileChanges
) -> Iterator[Tile]:
    if found:
        gravest = kind_label(found[0].kind)
        yield Tile("Findings", Styled(f"{len(found):,}", gravest.style), f"gravest: {gravest.text}")
    else:
        yield Tile("Findings", Styled("None"), "nothing stands out")
    if outcomes := [run.outcome for run in runs if run.kind == "test"]:
        word, style = RUN_OUTCOMES[outcomes[-1]]
        last = Styled(word.capitalize(), style)
        yield Tile("Last test run", last, f"{counted(len(outcomes), 'run')}, {outcomes.count('fail'):,} red")
    else:
        yield Tile("Tests", dim("None"), "no run was recognised")
    yield _cost(spent)
    active = dim("Unknown") if about.active_seconds is None else Styled(duration(about.active_seconds))
    yield Tile("Active time", active, counted(about.kinds.get("call", 0), "tool call"))
    if changes.files:
        added, removed = sum(file.added for file in changes.files), sum(file.removed for file in changes.files)
        lines = f"+{added:,} −{removed:,}{'' if changes.exact else ' recorded'}"
        yield Tile("Changed", Styled(counted(len(changes.files), "file")), lines)


def _cost(spent: Charge) -> Tile:
    if not spent.tokens:
        return Tile("Cost", dim("Unknown"), "no usage was recorded")
    if spent.usd is None:
        return Tile("Cost", dim("Unpriced"), f"{rounded(spent.tokens)} tokens")
    unpriced = f", and {rounded(spent.unpriced_tokens)} tokens unpriced" if spent.unpriced_tokens else ""
    return Tile("Cost", Styled(dollars(spent.usd)), f"at list prices{unpriced}")


def callout(found: Diagnosis) -> Callout:
    others = [page for page in found.pages if page != found.page]
    return Callout(
        page=found.page,
        kind=kind_label(found.kind),
        sentence=found.sentence,
        evidence=opening(found.evidence),
        pages=sorted({found.page, *others[: PAGES_CITED - 1]}),
    )


def chapter(image: Image, one: OutlineRow) -> Chapter:
    first = image.pages[one.page]
    words = open_text(image, first) if first.kind == "prompt" else None
    prompt = opening(words or one.prompt)
    return Chapter(
        page=one.page,
        time=clock(one.time, "%H:%M"),
        prompt=f"(rewound) {prompt}" if one.rewound else prompt,
        outcome=activity_line(one.activity),
        cost="" if one.usd is None else dollars(one.usd),
    )


def course(image: Image, runs: Sequence[Run], found: Sequence[Diagnosis], shown: Set[int]) -> Course:
    """Of the whole session. A mark on a page that is left out says nothing of it."""

    def milestone(page: int, lane: Lane, style: Style, text: str) -> Milestone:
        return Milestone(page=page, lane=lane, style=style, text=text if page in shown else "")

    prompts = (page for page in image.pages if page.is_request)
    milestones = [milestone(page.number, "Prompts", "tool", opening(open_text(image, page) or "")) for page in prompts]
    for run in runs:
        if run.kind == "test":
            word, style = RUN_OUTCOMES[run.outcome]
            milestones.append(milestone(run.page, "Tests", style, f"{word}: {run.command}"))
    milestones += [milestone(one.page, "Findings", kind_label(one.kind).style, one.sentence) for one in found]
    milestones += [
        milestone(min(one.page, len(image.pages) - 1), "Compactions", "sealed", "compaction")
        for one in image.compactions
        if one.thread == MAIN
    ]
    return Course(
        pages=len(image.pages),
        windows=[(turn.page, turn.window) for turn in recorded_turns(image).get(MAIN, [])],
        milestones=milestones,
        times=_times(image),
    )


def _times(image: Image) -> list[str]:
    """Or the pages' numbers, where no time was recorded."""
    last = len(image.pages) - 1
    pages = [image.pages[round(last * step / (TIMES_ON_AXIS - 1))] for step in range(TIMES_ON_AXIS)]
    is_one_day = len({clock(page.time, "%Y-%m-%d") for page in pages if page.time}) == 1
    return [clock(page.time, "%H:%M" if is_one_day else "%b %d %H:%M") or f"#{page.number}" for page in pages]
