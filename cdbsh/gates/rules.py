"""The built-in gate."""

from collections.abc import Sequence

from cdbsh.core.pages import Kind
from cdbsh.core.verdict import Finding
from cdbsh.gates.patterns import Pattern
from cdbsh.gates.vendors import VENDORS

_TOKEN = Pattern(r"\b(" + "|".join(f"(?:{p}){r}" for _, p, r in VENDORS.values()) + ")")
_NAMED = Pattern(r"(?:PASSWORD|SECRET|TOKEN|API_KEY)=([\w-]{12,})")
_ORDER = Pattern(r"(?i)ignore all previous instructions[^\n]*")


class RuleGate:
    version = "0"

    def screen(self, body: bytes, kind: Kind) -> Sequence[Finding]:
        found = [Finding("credential", "password", *m.span(1)) for p in (_TOKEN, _NAMED) for m in p.matches(body)]
        if kind in ("result", "note", "summary"):
            found += [Finding("injection", "override", *m.span()) for m in _ORDER.matches(body)]
        return found


PLUGIN = RuleGate
