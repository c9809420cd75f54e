"""`loop`, `redone` and `cache-miss`: what cost much and gave nothing."""

from collections.abc import Iterator
from itertools import pairwise

from cdbsh.analysis.context.prompt_cache import cache_outcomes, wasted_usd
from cdbsh.analysis.context.window import is_full
from cdbsh.analysis.findings.complaints import complaint
from cdbsh.analysis.findings.diagnosis import EVIDENCE_LENGTH, Diagnosis
from cdbsh.analysis.findings.dossier import Dossier, between
from cdbsh.analysis.findings.loops import repeats
from cdbsh.core.pages import MAIN, Page
from cdbsh.text.display import abridged
from cdbsh.text.wording import counted, dollars, duration, rounded

SHORTEST_LOOP = 3
COSTLY_TOKENS = 8_000
COSTLY_MISS_TOKENS = 100_000
COSTLY_USD = 2.0


def costly_loops(dossier: Dossier) -> Iterator[Diagnosis]:
    image = dossier.image
    for loop in repeats(image):
        call = image.pages[loop.pages[0]]
        if len(loop.pages) < SHORTEST_LOOP or call.flag == "poll" or call.partner is None:
            continue
        result = image.pages[call.partner]
        is_stuck = loop.kind == "same failure" and not result.flag
        if is_stuck or loop.wasted_tokens >= COSTLY_TOKENS:
            outcome = "failed in the same way" if is_stuck else "gave the same answer"
            cost = f", which wasted about {rounded(loop.wasted_tokens)} tokens" if not is_stuck else ""
            yield Diagnosis(
                kind="loop",
                page=call.number,
                sentence=f"`{dossier.name(call)}` {outcome} {len(loop.pages)} times{cost}.",
                evidence=complaint(image, result) if is_stuck else "",
                pages=loop.pages,
                command="loops",
            )


def redone_work(dossier: Dossier) -> Iterator[Diagnosis]:
    """Results after a compaction that are, byte for byte, ones that it dropped."""
    image = dossier.image
    points = [row.page for row in image.compactions if row.thread == MAIN and is_full(row)]
    results = [page for page in image.pages if page.kind == "result" and page.thread == MAIN]
    spans = [between(results, start - 1, end) for start, end in pairwise([0, *points, len(image.pages)])]
    for point, (before, after) in zip(points, pairwise(spans), strict=True):
        dropped = {page.digest for page in before if page.heavy}
        again: list[Page] = list({page.digest: page for page in after if page.digest in dropped}.values())
        if (tokens := sum(page.tokens for page in again)) >= COSTLY_TOKENS:
            largest = [dossier.name(image.call_of(page)) for page in sorted(again, key=lambda page: -page.size)[:3]]
            amount = f"{counted(len(again), 'result')} again, {rounded(tokens)} tokens"
            yield Diagnosis(
                kind="redone",
                page=point,
                sentence=f"After a compaction the agent fetched {amount}.",
                evidence=abridged(", ".join(largest), EVIDENCE_LENGTH),
                pages=[point, *sorted(page.number for page in again)],
                command="lost",
            )


def costly_cache_misses(dossier: Dossier) -> Iterator[Diagnosis]:
    """One for the session. A compaction has to rebuild the cache, so it does not count."""
    misses = [one for one in cache_outcomes(dossier.image, MAIN) if one.cause not in ("stable", "history rewritten")]
    tokens = sum(miss.rebuilt_tokens for miss in misses)
    if tokens < COSTLY_MISS_TOKENS:  # prices are slow to load
        return
    usd = sum(filter(None, wasted_usd(dossier.image, misses, MAIN)))
    if usd >= COSTLY_USD:
        worst = max(misses, key=lambda miss: miss.rebuilt_tokens)
        cause = f"{duration(worst.idle_seconds)} idle" if worst.cause == "expired while idle" else worst.cause
        yield Diagnosis(
            kind="cache-miss",
            page=worst.page,
            sentence=f"{counted(len(misses), 'cache miss', 'cache misses')} cost {dollars(usd)} at list prices; "
            f"the worst rebuilt {rounded(worst.rebuilt_tokens)} tokens ({cause}).",
            evidence="",
            pages=[miss.page for miss in misses],
            command="cache",
        )
