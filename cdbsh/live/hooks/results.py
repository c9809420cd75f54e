"""Screening the texts of one result."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from cdbsh.core.pages import Kind
from cdbsh.live.hooks.dialect import HookEvent
from cdbsh.live.hooks.mentions import Mentions
from cdbsh.text.wording import counted

if TYPE_CHECKING:
    from cdbsh.live.admission import Admission

_FILE_PRINTERS = frozenset(("cat", "nl", "head", "tail", "sed", "bat", "type", "get-content"))


class ResultScreen:
    """Call it on each text, for what to send in its place. It keeps count of what it did."""

    def __init__(self, event: HookEvent, gates: Sequence[str], longest: int | None) -> None:
        self.kind: Kind = "result"
        self.longest = longest
        self.has_changed = False
        self.may_have_learnt_late = False  # of a credential, after a text had been passed
        self._has_passed_text = False
        self._event, self._gates = event, gates
        self._masks = 0
        self._withheld = ""  # the stub of a text that was

    @cached_property
    def admission(self) -> "Admission":
        from cdbsh.gates.chain import Chain
        from cdbsh.live.admission import Admission

        return Admission(Chain(self._gates), self._event.session)

    @property
    def explanation(self) -> str:
        """For the model. A stub explains itself."""
        from cdbsh.live.admission import marks

        return marks.masked(self._masks) if self._masks else ""

    @property
    def notice(self) -> str:
        """For the person."""
        return self._withheld or (f"cdbsh masked {counted(self._masks, 'credential')}." if self._masks else "")

    def __call__(self, text: str) -> str:
        if not text:
            return text
        may_be_long = self.longest is not None and len(text) > self.longest // 4  # a character has up to four bytes
        longest = self.longest if may_be_long and not self._is_wanted_whole else None
        admitted = self.admission.admit(text, self.kind, longest=longest)
        self.has_changed |= admitted.verdict != "allow"
        self._masks += admitted.masks
        self.may_have_learnt_late |= self._has_passed_text and admitted.reason == "credential"
        self._has_passed_text |= not admitted.is_withheld
        if admitted.is_withheld:
            self._withheld = admitted.text
        if self.kind == "result":
            is_whole = not (admitted.address or admitted.is_withheld)
            mentions, namer = Mentions(self._event.session), self._event.tool or "a tool"
            mentions.add(namer, admitted.text if is_whole else text, is_screened=is_whole)
        return admitted.text

    @cached_property
    def _is_wanted_whole(self) -> bool:
        """A file that is cut is only read again, and a fetch that is paged out can never be had."""
        from cdbsh.readers.common.calls import call

        entry = call(self._event.tool, self._event.arguments, call_id="", thread="", time=None)
        if not entry.command:
            return entry.action in ("read", "edit") or entry.tool.lower() in ("read_many_files", "skill")
        from cdbsh.analysis.shell.parsing import parse

        return "--fetch" in entry.command or any(
            one.program in _FILE_PRINTERS and one.joint != "|" and one.operands
            for one in parse(entry.command).invocations
        )


class BrokenScreen(ResultScreen):
    """Withholds everything. It needs nothing of the gate, which may not even import."""

    def __init__(self, event: HookEvent, cause: str) -> None:
        super().__init__(event, gates=(), longest=None)
        self._withheld = (
            f"[cdbsh: withheld, since the gate is broken: {cause}]\n"
            "cdbsh, a gate that the user set up, kept this text back. The user can repair it, or uninstall its hooks."
        )

    @property
    def explanation(self) -> str:
        return ""

    def __call__(self, text: str) -> str:
        self.has_changed |= bool(text)
        return text and self._withheld
