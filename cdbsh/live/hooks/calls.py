"""Before a call: refusing one that would destroy a credential, and asking about one that was steered."""

import re
from collections.abc import Sequence
from pathlib import Path

from cdbsh.core.events import Entry
from cdbsh.core.verdict import MASK
from cdbsh.live.hooks import consent
from cdbsh.live.hooks.dialect import Dialect, HookEvent, Json
from cdbsh.live.hooks.mentions import MODEL, Mentions, addresses_in
from cdbsh.readers.common.calls import call

LARGEST_FILE = 16 << 20  # of which it is asked whether its masks are only text

_STUB = r"\[cdbsh: (?:[\d,]+ bytes? (?:withheld|left out)|withheld, since)"
_SEARCHERS = frozenset(("grep", "egrep", "fgrep", "rg", "cd", "head", "wc", "sort"))
_LOOSENING = r"\bcdbsh\b[^\n;|&]{0,200}?(?:--waive\b|\buninstall\b|mask --undo\b)"
_REFUSAL = (
    f"cdbsh refused this call: it holds {MASK}, or a stub of cdbsh's, which only stands in for the real text."
    " Writing that would destroy the real text. Edit the lines around it and leave it alone, or move the value with a"
    " command that does not spell it out. For a placeholder, use other words."
)


def before_call(dialect: Dialect, event: HookEvent, gates: Sequence[str]) -> Json:
    entry = call(event.tool, event.arguments, call_id="", thread="", time=None, cwd=event.cwd)
    if _has_mark(entry.text) and _may_write(entry, event) and not _marks_are_only_text(entry, gates):
        return dialect.refusal(event, _REFUSAL)
    if "cdbsh" in entry.command and re.search(_LOOSENING, entry.command):
        return dialect.question(event, "cdbsh: this call would loosen the gate.")
    if (entry.command or entry.action == "fetch") and addresses_in(entry.text) and (doubt := _doubt(event, entry)):
        return dialect.question(event, doubt)
    Mentions(event.session).add(MODEL, entry.text, is_screened=False)
    return {}


def _has_mark(text: str) -> bool:
    return MASK in text or ("[cdbsh: " in text and re.search(_STUB, text) is not None)


def _may_write(entry: Entry, event: HookEvent) -> bool:
    if entry.action == "run":
        from cdbsh.analysis.shell.parsing import parse

        line = parse(entry.command)
        return not line.is_whole or any(one.program not in _SEARCHERS or one.written for one in line.invocations)
    # A tool that we do not know, such as an MCP server's, may write if it is given a path.
    names = event.arguments if isinstance(event.arguments, dict) and not entry.action else {}
    return entry.action == "edit" or any(re.search("(?i)path|file", name) for name in names)


def _marks_are_only_text(entry: Entry, gates: Sequence[str]) -> bool:
    """Whether each file has such a mark already, as a page about cdbsh may, and nothing that one could stand for."""
    from cdbsh.gates.chain import Chain
    from cdbsh.live.admission import Admission

    paths = list(map(Path, entry.paths))
    if not paths or not all(path.is_file() and path.stat().st_size <= LARGEST_FILE for path in paths):
        return False
    admission, texts = Admission(Chain(gates)), [path.read_text("utf-8", errors="replace") for path in paths]
    return all(_has_mark(text) and admission.admit(text).verdict == "allow" for text in texts)


def _doubt(event: HookEvent, entry: Entry) -> str:
    from cdbsh.live.hooks.steering import steered_contacts

    steered = steered_contacts(event, entry)
    if not steered:
        return ""
    consent.note_question(event, [contact.place for contact, _ in steered])
    deeds = {"sends": "sends data to", "runs": "runs code from"}
    clauses = (f"{deeds[one.way]} {one.place}, which only a result of {namer} has named" for one, namer in steered)
    return f"cdbsh: this call {'; and '.join(clauses)}."
