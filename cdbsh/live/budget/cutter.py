"""Holding one conversation within a budget: repeat the cut that stands, and make a new one only when it must."""

from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cdbsh.analysis.context.planner.cuts import Resident
from cdbsh.analysis.context.planner.items import ContextItem
from cdbsh.core.errors import CdbshError
from cdbsh.core.pages import TOKEN_BYTES
from cdbsh.core.protocols import Gate
from cdbsh.live.admission import Admission
from cdbsh.live.budget import holding, marks
from cdbsh.live.budget.conversation import DoubtError, WireConversation, main_place, main_text, weight_of
from cdbsh.live.budget.standing import StandingCut, StandingCuts, signature_of
from cdbsh.live.gateway.wire.view import RequestView
from cdbsh.rewrite import vault
from cdbsh.rewrite.excerpts import objections
from cdbsh.text.encoding import decode, encode


class Sent(NamedTuple):
    """The outcome is one of these words.

    Within the budget: `under` (it needs no cut), `held` (an earlier cut, repeated) and `cut` (a new one).
    Above it: `over` (cut as far as is allowed).
    Uncut: `no-room` (too little may go), `partial` (the provider has part of the history), `unpaired` (a result has no
    call), `no-mark` (no text could carry the mark) and `fault` (as when the disk is full).
    """

    body: bytes
    outcome: str


class Cutter:
    def __init__(self, tokens: int, folder: Path, session: str, gate: Gate, *, is_main: bool = True) -> None:
        """`folder` is this conversation's own. Only a session's main thread may hold off the agent's compaction."""
        self._budget = tokens * TOKEN_BYTES
        self._gate = gate
        self._admission = Admission(gate, session)
        self._cuts = StandingCuts(folder)
        self._reports_on = session if is_main else ""
        self._missed_turns = holding.MISSED_TURNS  # until a first cut shows that the budget can be held
        self._paged_out: set[str] = set()

    def cut(self, view: RequestView) -> Sent:
        """What to send for a turn that has been screened."""
        try:
            sent = self._within_budget(view)
        except DoubtError as doubt:
            sent = Sent(view.body, str(doubt))
        except (CdbshError, OSError, ValueError):
            sent = Sent(view.body, "fault")
        if self._reports_on and sent.outcome != "under":  # a small request on the side says nothing of the rest
            self._missed_turns = 0 if sent.outcome in ("held", "cut") else self._missed_turns + 1
            with suppress(OSError):
                holding.record(self._reports_on, self._missed_turns)
        return sent

    def held(self, view: RequestView) -> bytes:
        """What to send for a request that is no turn: it gets the cut that stands, and never a new one."""
        conversation = WireConversation(view)
        standing = self._cuts.newest_for(conversation) if view.is_whole else None
        return applied(standing, conversation) if standing else view.body

    def _within_budget(self, view: RequestView) -> Sent:
        conversation = WireConversation(view)
        standing = self._cuts.newest_for(conversation) if view.is_whole else None
        current = view.of(applied(standing, conversation)) if standing else view
        weight = weight_of(current)
        if weight <= self._budget:
            return Sent(current.body, "held" if standing else "under")
        if not view.is_whole:
            raise DoubtError("partial")
        items = list(conversation.items())
        resident = _resident(conversation, items, standing or StandingCut())
        budget = self._budget * resident.size // weight  # the planner's sizes leave out some of the JSON
        if not resident.needs_cut(budget):
            return Sent(current.body, "over" if standing else "no-room")
        resident.cut(budget)
        cut = self._recorded(conversation, items, resident)
        after = view.of(applied(cut, conversation))
        self._cuts.add(cut)
        return Sent(after.body, "cut" if weight_of(after) <= self._budget else "over")

    def _recorded(self, conversation: WireConversation, items: list[ContextItem], resident: Resident) -> StandingCut:
        """Pages out all that the cut takes away."""
        for item in resident:
            if item.spans is not None:
                self._page_out(item.body)
            if item.spans and objections(marks.shortened(item.body, item.spans), self._gate):
                item.spans = ()  # the cut took away the context that made a passage harmless
        kept = {item.number: item.spans for item in resident}
        gone = [item for item in items if item.number not in kept]
        bearer = _bearer(resident, gone[0].number) if gone else None
        # It covers no more than it must, since agents still change their newest items, such as reminders.
        changed = [item.number for item in items if item.number not in kept or item.spans is not None]
        covers = max(resident.newest[0].items[0].number, bearer or 0, *changed) + 1
        return StandingCut(
            covers=covers,
            signature=signature_of(conversation, covers),
            kept={number: spans for number, spans in kept.items() if number < covers},
            thinking_before=len(conversation),
            notice_on=bearer,
            index_address=self._index(conversation, gone) if gone else "",
        )

    def _index(self, conversation: WireConversation, gone: list[ContextItem]) -> str:
        lines = []
        for item in gone:
            text = encode(conversation.wire_item(item.number).text)
            if item.call:
                lines.append(marks.index_line(f"  its result, {len(text):,} bytes", b"", self._page_out(text)))
            else:
                lines.append(marks.index_line(item.tool or item.kind, text, self._page_out(text)))
        return self._page_out(encode("".join(lines)))

    def _page_out(self, text: bytes) -> str:
        if (address := vault.address_of(text)) not in self._paged_out:
            self._paged_out.add(self._admission.page_out(text, durable=False))
        return address


def _resident(conversation: WireConversation, items: list[ContextItem], standing: StandingCut) -> Resident:
    resident = Resident(conversation.apart)
    for item in items:
        if conversation.is_thinking_signed and item.number >= standing.thinking_before:
            resident.add_signed_thinking(conversation.thinking_size(item.number))
        if standing.is_gone(item.number):
            resident.pass_over(item)
        elif item.call and standing.is_gone(item.call.number):
            raise DoubtError("unpaired")
        else:
            item.spans = standing.kept.get(item.number)
            resident.add(item)
    return resident


def _bearer(kept: Resident, first_gone: int) -> int:
    """The item that carries the notice: the nearest result, or else the nearest reply."""
    able = [item for item in kept if item.kind in ("result", "note", "reply") and item.body and item.keeping != "whole"]
    if not able:
        raise DoubtError("no-mark")
    return min(able, key=lambda item: (item.kind == "reply", abs(item.number - first_gone))).number


def applied(cut: StandingCut, conversation: WireConversation) -> bytes:
    texts: dict[int, list[str]] = {}
    dropped: list[int] = []
    for number, index in enumerate(conversation.places[: max(cut.covers, cut.thinking_before)]):
        if conversation.is_thinking_signed or cut.is_gone(number):
            dropped += conversation.thinking.get(number, ())
        if cut.is_gone(number):
            dropped.append(index)
        elif (spans := cut.kept.get(number)) is not None or number == cut.notice_on:
            wire = conversation.wire_item(number)
            text = main_text(wire) if spans is None else decode(marks.shortened(encode(main_text(wire)), spans))
            texts[index] = [one.value for one in wire.texts]
            texts[index][main_place(wire)] = marks.notice(cut.index_address) + text if number == cut.notice_on else text
    return conversation.view.edited(texts, dropped)
