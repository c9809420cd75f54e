"""Replaying a thread under each policy, and paying for what each one lacks.

A turn is a run of consecutive calls, and its context is what the policy holds just before the first. A reference is a
name in those calls that an earlier page also holds. If the context lacks it, that is a miss, and the newest page that
holds it is faulted in, whole, through the gate. Every turn pays for its context. A turn with faults pays for a second
request too: the context again, and the pages that came back. Lines that the calls copy are counted, but not paid for.
"""

from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from itertools import groupby

from cdbsh.analysis.context.planner.items import ContextItem, Keeping
from cdbsh.analysis.context.planner.policies import Everything, Masking, Newest, Planned, Recorded
from cdbsh.analysis.context.planner.reading import bodies, seen_by
from cdbsh.analysis.context.planner.scores import ReplayedTurn, TurnCost
from cdbsh.core.pages import MAIN, TOKEN_BYTES, Page, tokens
from cdbsh.image.safe import Image


def replay(image: Image, budget: int, pins: Collection[int] = (), thread: str = MAIN) -> Iterator[ReplayedTurn]:
    run = _Replay(image, budget * TOKEN_BYTES, pins, thread)
    read = bodies(image, [page for page in seen_by(thread, image.pages) if not page.rewound], "Replaying")
    for is_turn, group in groupby(read, lambda pair: pair[0].kind == "call"):
        items = [run.item_of(page, body) for page, body in group]
        if is_turn:
            yield run.turn(items)
        for item in items:
            run.add(item)


class _Replay:
    def __init__(self, image: Image, budget: int, pins: Collection[int], thread: str) -> None:
        self._image, self._budget, self._pins = image, budget, pins
        self._compactions = deque(compaction for compaction in image.compactions if compaction.thread == thread)
        self._planner = Planned(budget)
        self._policies: dict[str, Everything] = {
            "everything": Everything(),
            "newest": Newest(budget, kept=budget),
            "halving": Newest(budget, kept=budget // 2),
            "masking": Masking(),
            "recorded": Recorded(),
            "planner": self._planner,
        }
        self._holders: defaultdict[bytes, list[int]] = defaultdict(list)  # the pages so far with each name or line
        self._unanswered: dict[int | None, ContextItem] = {}
        self._has_response = self._compacted = False

    def item_of(self, page: Page, body: bytes | None) -> ContextItem:
        call = self._unanswered.pop(page.partner, None) if page.kind == "result" else None
        self._has_response |= page.kind in ("call", "reply", "thinking")
        item = ContextItem(
            number=page.number, kind=page.kind, body=body or b"", keeping=self._keeping(page), call=call, tool=page.tool
        )
        if page.kind == "call":
            self._unanswered[page.number] = item
        return item

    def _keeping(self, page: Page) -> Keeping:
        is_said = page.kind in ("prompt", "summary") or not self._has_response
        return "whole" if is_said or page.number in self._pins else "free"

    def add(self, item: ContextItem) -> None:
        self._compact_before(item)
        holders, number = self._holders, item.number
        for chunk in item.chunks:
            for part in chunk.names + chunk.lines:
                holders[part].append(number)
        for policy in self._policies.values():
            policy.add(item)

    def _compact_before(self, item: ContextItem) -> None:
        while self._compactions and self._compactions[0].page <= item.number:
            compaction, self._compacted = self._compactions.popleft(), True
            for policy in self._policies.values():
                policy.compact(compaction)

    def turn(self, calls: list[ContextItem]) -> ReplayedTurn:
        self._compact_before(calls[0])
        cuts, chunks = self._planner.cuts, [chunk for call in calls for chunk in call.chunks]
        names = {name for chunk in chunks for name in chunk.names if name in self._holders}
        lines = {line for chunk in chunks for line in chunk.lines if line in self._holders}
        sealed = self._sealed_sources(calls)
        costs = {name: self._request(policy, names, lines, sealed) for name, policy in self._policies.items()}
        compacted, self._compacted = self._compacted, False
        return ReplayedTurn(
            page=calls[0].number,
            references=len(names),
            copied_lines=len(lines),
            compacted=compacted,
            cut=self._planner.cuts > cuts,
            overflowed=self._planner.size > self._budget,
            costs=costs,
        )

    def _sealed_sources(self, calls: list[ContextItem]) -> set[int]:
        """The earlier pages whose sealed content these calls carry. No policy may hold those, so each has to ask."""
        origins = {seal.origin for call in calls for seal in self._image.withheld.get(call.number, ())}
        return {origin for origin in origins if origin < calls[0].number}

    def _request(self, policy: Everything, names: set[bytes], lines: set[bytes], sealed: set[int]) -> TurnCost:
        policy.prepare()
        resident, cached = tokens(policy.size), tokens(policy.cached)
        policy.cached = policy.size
        missed, missed_lines = self._lacked(policy, names), len(self._lacked(policy, lines))
        if not (missed or sealed):
            return TurnCost(resident_tokens=resident, cached_tokens=cached, missed_lines=missed_lines)
        faults = sorted({*missed, *sealed})
        served = [tokens(len(body)) for _, body in self._image.admitted(self._image.pages[page] for page in faults)]
        return TurnCost(
            resident_tokens=resident,
            cached_tokens=cached,
            misses=len(missed),
            missed_lines=missed_lines,
            faults_served=len(served),
            faults_refused=len(faults) - len(served),
            fault_tokens=resident + sum(served),
        )

    def _lacked(self, policy: Everything, wanted: set[bytes]) -> list[int]:
        """For each that the policy lacks, the newest page that has it."""
        return [self._holders[part][-1] for part in wanted if not policy.holds_any(self._holders[part], part)]
