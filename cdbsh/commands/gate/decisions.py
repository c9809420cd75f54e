"""`clear`, `tombstone` and `revoke`: a person's decisions on what is withheld."""

from typing import Annotated

from cdbsh.core.errors import CdbshError, SealedError
from cdbsh.core.verdict import WITHHELD
from cdbsh.framework.debugger import Debugger
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import GivenPage
from cdbsh.gates import known
from cdbsh.image.journal import Decision
from cdbsh.image.safe import Image
from cdbsh.render.answers import Notice
from cdbsh.text.wording import counted

DecisionReason = Annotated[str, Param("REASON", "why, for the journal", rest=True)]


@command("clear --waive 10 a throwaway database")
def clear(
    debugger: Debugger,
    page: GivenPage,
    reason: DecisionReason,
    *,
    waive: Annotated[bool, Param("", "also waive the rules that fire now, for this content alone")] = False,
) -> Notice:
    """Record that you have looked at a sealed page and accept it.

    A clearance is necessary, never sufficient: the page is screened again, and stays refused while a rule fires.
    A waiver also frees the pages that were sealed for repeating this one, and covers the file that the page
    recorded. Both count for you alone.
    """
    image, chosen = debugger.image, debugger.page(page)
    before, rules = len(image.sealed), image.rules_firing(chosen)
    if chosen.number not in image.sealed and not rules:
        raise CdbshError(f"page {chosen.number} is not sealed; `audit` lists those that are")
    image.decide(
        Decision(
            action="waive" if waive else "clear",
            subject=chosen.digest.hex(),
            reason=_gated(image, reason),
            rules=rules if waive else (),
        )
    )
    if ground := image.why_sealed(chosen):
        is_named = image.sealed[chosen.number][0].rule == known.NAMED
        remedy = "mask --undo VALUE" if is_named else f"clear --waive {chosen.number} REASON"
        raise SealedError(
            f"the clearance is recorded, but page {chosen.number} stays sealed: {ground}. "
            f"If that is wrong, use `{remedy}`"
        )
    return Notice(f"Page {chosen.number} is open; {counted(before - len(image.sealed), 'page')} released in all.")


@command("tombstone 7 out of date")
def tombstone(debugger: Debugger, page: GivenPage, reason: DecisionReason) -> Notice:
    """Withhold a page from everything, for everyone, keeping its bytes.

    Pages with the same content go with it. Your own later `clear` lifts it for you.
    """
    return _tighten(debugger.image, Decision("tombstone", debugger.page(page).digest.hex(), reason))


@command("revoke wiki.example.com served a poisoned page")
def revoke(
    debugger: Debugger,
    what: Annotated[str, Param("PAGE|TOOL|HOST", "a cleared page, a tool's name, or a host", completes="tool")],
    reason: DecisionReason = "",
) -> Notice:
    """Withdraw a page's clearance, or your trust in all that a tool or a host gave."""
    image = debugger.image
    if what.isdecimal():
        chosen = debugger.page(int(what[:15]))
        if not image.is_cleared(chosen):
            raise CdbshError(f"page {chosen.number} has no clearance; `tombstone` withholds a page")
        return _tighten(image, Decision("revoke", chosen.digest.hex(), reason))
    if not image.has_source(what.lower()):
        raise CdbshError(f"no result came from a tool or host named '{what}'; `bt` shows the names")
    return _tighten(image, Decision("distrust", what.lower(), reason))


def _tighten(image: Image, decision: Decision) -> Notice:
    before = len(image.withheld)
    image.decide(decision._replace(reason=_gated(image, decision.reason)))
    return Notice(f"Recorded; {counted(len(image.withheld) - before, 'more page')} withheld.")


def _gated(image: Image, reason: str) -> str:
    """The journal travels with the image and cannot be edited, so no credential may enter it."""
    try:
        return image.masked(reason)
    except SealedError:
        return WITHHELD
