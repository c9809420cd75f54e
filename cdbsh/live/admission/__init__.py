"""Admission: what a running agent's model may be given. Hooks, the gateway and `cdbsh gate` all ask this one object.

A hook imports this for every result, so whatever a clean result does not need is imported where it is used.
"""

import re
from bisect import bisect_left, bisect_right
from contextlib import suppress
from typing import TYPE_CHECKING, Literal, NamedTuple

from cdbsh.core.errors import GateError, SealedError
from cdbsh.core.pages import Kind
from cdbsh.core.verdict import MASK, REASONS, Finding
from cdbsh.gates import known
from cdbsh.live.admission import marks, waivers
from cdbsh.live.admission.memory import Memory
from cdbsh.rewrite import stubs
from cdbsh.rewrite.excerpts import excerpt, readings
from cdbsh.text.encoding import decode, encode
from cdbsh.text.spans import merged

if TYPE_CHECKING:
    from cdbsh.core.protocols import Gate


class Admitted(NamedTuple):
    verdict: Literal["allow", "seal", "page_out"]
    reason: str  # credential, injection or pollution for a seal, oversize for a page-out, and otherwise empty
    data: bytes  # what to pass on
    address: str = ""  # of a result that was paged out
    masks: int = 0  # how many were put in

    @property
    def is_withheld(self) -> bool:
        """Whether a stub stands for all of the text."""
        return self.verdict == "seal" and not self.masks

    @property
    def text(self) -> str:
        return decode(self.data)


class WithheldPart(NamedTuple):
    start: int  # in bytes
    end: int
    stub: bytes


class _Judgement(NamedTuple):
    findings: list[Finding]  # those that stand
    waiver: str  # the name under which the person can lift those that are no credentials


class Admission:
    def __init__(self, gate: "Gate", session: str = "") -> None:
        """`session` is the agent's own id. What is sealed under it is followed into later texts, by any process."""
        self._gate = gate
        self._memory = Memory(gate, session)

    def admit(self, content: str | bytes, kind: Kind = "result", *, longest: int | None = None) -> Admitted:
        """Allow a text unchanged, mask it or withhold it; and page it out if it is over `longest` bytes.

        What this passes on is itself allowed. It raises a CdbshError if it cannot screen.
        """
        admitted = self._screened(encode(content) if isinstance(content, str) else content, kind)
        if longest is None or len(admitted.data) <= longest:
            return admitted
        address = self.page_out(admitted.data)
        short = self._allowed(excerpt(admitted.data, stubs.EXCERPT_BYTES, address, self._gate))
        if admitted.verdict == "seal":
            return admitted._replace(data=short, address=address)
        return Admitted(verdict="page_out", reason="oversize", data=short, address=address)

    def planted_in(self, quotation: bytes) -> list[WithheldPart]:
        """The paragraphs that hold an injection, in a text that may be the person's and so is not withheld whole."""
        found = [one for one in self._gate.screen(quotation, "note") if one.reason == "injection"]
        found = [one for one in found if not self._memory.is_own(quotation, one)]
        waiver = waivers.name_for(quotation, found)
        if not found or waivers.is_granted(waiver):
            return []
        self._memory.add_sealed(quotation, found, waiver)
        return [
            WithheldPart(start=start, end=end, stub=self._allowed(marks.withheld(end - start, ["injection"], waiver)))
            for start, end in _paragraphs_around(found, quotation)
        ]

    def hear(self, text: str) -> None:
        """Take note of what the person or the model wrote, so that it is no injection when a tool gives it back."""
        body = encode(text)
        found = self._gate.screen(body, "result")
        self._memory.add_own([body[one.start : one.end] for one in found if one.reason == "injection"])

    def page_out(self, admitted: bytes, *, durable: bool = True) -> str:
        """Keep what was admitted, and give the address at which `fetch` finds it."""
        from cdbsh.rewrite import vault

        vault.keep(admitted, durable=durable)
        address = vault.address_of(admitted)
        self._memory.add_address(address)
        return address

    def fetch(self, address: str) -> bytes:
        """What was paged out to this address, as today's gate admits it."""
        from cdbsh.rewrite import vault

        admitted = self._screened(vault.unscreened(address), "result")
        if admitted.is_withheld:
            raise SealedError(
                f"the gate now refuses what is kept at this address ({admitted.reason}); run the tool again"
            )
        return admitted.data

    def _screened(self, data: bytes, kind: Kind) -> Admitted:
        judged = {reading: self._judged(reading, kind) for reading in readings(data)}
        findings = [one for judgement in judged.values() for one in judgement.findings]
        if not findings:
            return Admitted(verdict="allow", reason="", data=data)
        as_it_is = judged.get(data) or self._judged(data, kind)
        if all(one.is_maskable for one in findings) and (masked := self._masked(data, as_it_is.findings, kind)):
            masks = masked.count(MASK.encode()) - data.count(MASK.encode())
            return Admitted(verdict="seal", reason="credential", data=masked, masks=max(masks, 1))
        reasons = [reason for reason in REASONS if any(one.reason == reason for one in findings)]
        stub = marks.withheld(len(data), reasons, as_it_is.waiver)
        return Admitted(verdict="seal", reason=reasons[0], data=self._allowed(stub))

    def _masked(self, data: bytes, findings: list[Finding], kind: Kind) -> bytes | None:
        """None if masking is not enough, or if the bytes are no text in which places can be told."""
        from cdbsh.gates.concealing import concealed

        with suppress(UnicodeDecodeError):
            decode(data)
            masked = concealed(data, findings)
            if masked and not any(self._judged(reading, kind).findings for reading in readings(masked)):
                return masked
        return None

    def _judged(self, body: bytes, kind: Kind) -> _Judgement:
        """The gate's findings, the repeats of what it found in this session, and the known values."""
        found = [one for one in self._gate.screen(body, kind) if not self._memory.is_own(body, one)]
        waiver = waivers.name_for(body, found)
        # A note opens with the harness's own words. To follow those would seal each later note of its sort.
        followed = [one for one in found if kind != "note" or one.start or one.reason == "credential"]
        self._memory.add_sealed(body, followed, waiver)
        if waiver and not waivers.is_granted(waiver):  # none of it will be shown, so there is nothing to mask
            return _Judgement(findings=found, waiver=waiver)
        echoes = self._memory.echoes_in(body)
        if kind == "prompt":  # the person may quote a planted passage
            echoes = _credentials(echoes)
        # What the rules found is waived by now, but that says nothing for a quotation of some other passage.
        waived = [one for one in found if one.reason != "credential"]
        echoes = [one for one in echoes if one.reason == "credential" or not _overlaps(one, waived)]
        waiver = waivers.name_for(body, echoes)
        findings = [*_credentials(found), *echoes, *known.findings(known.search(), body)]
        return _Judgement(findings=_credentials(findings) if waivers.is_granted(waiver) else findings, waiver=waiver)

    def _allowed(self, stub: bytes) -> bytes:
        if any(self._gate.screen(reading, "result") for reading in readings(stub)):
            raise GateError("a gate refuses even the stub that stands in for a result; repair or drop that gate")
        return stub


def _paragraphs_around(findings: list[Finding], body: bytes) -> list[tuple[int, int]]:
    breaks = list(re.finditer(rb"\A\s*\n|\n[ \t\r]*\n", body))
    starts, ends = [0, *(one.end() for one in breaks)], [*(one.start() for one in breaks), len(body)]
    return merged((starts[bisect_right(starts, one.start) - 1], ends[bisect_left(ends, one.end)]) for one in findings)


def _overlaps(finding: Finding, others: list[Finding]) -> bool:
    return any(one.start < finding.end and finding.start < one.end for one in others)


def _credentials(findings: list[Finding]) -> list[Finding]:
    return [one for one in findings if one.reason == "credential"]
