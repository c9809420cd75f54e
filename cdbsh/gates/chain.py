"""The built-in gate and any others as one: the strictest verdict wins, and a gate that fails refuses."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

from cdbsh.core.errors import GateError, PluginError
from cdbsh.core.pages import Kind
from cdbsh.core.verdict import REASONS, Finding, is_rule_name
from cdbsh.system import plugins

if TYPE_CHECKING:  # a hook, which must start quickly, imports this module
    from cdbsh.core.protocols import Gate

BUILT_IN = "rules"


class Chain:
    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = sorted({BUILT_IN, *names})
        try:
            self._gates: dict[str, Gate] = {name: plugins.load("gate", name) for name in self.names}
        except PluginError as error:
            raise GateError(f"nothing is shown without its gate: {error}") from error
        self.version = " ".join(f"{name}={gate.version}" for name, gate in self._gates.items())

    def screen(self, body: bytes, kind: Kind) -> list[Finding]:
        findings = []
        for name, gate in self._gates.items():
            try:
                for finding in gate.screen(body, kind):
                    findings.append(_checked(finding, len(body)))
            except Exception as error:
                raise _failure(name, error) from None
        return findings

    def clears(self, bodies: Sequence[bytes], kind: Kind) -> bool:
        for name, gate in self._gates.items():
            try:
                if not hasattr(gate, "clears") or not gate.clears(bodies, kind):
                    return False
            except Exception as error:
                raise _failure(name, error) from None
        return True


def _failure(name: str, error: Exception) -> GateError:
    """The error's own message, or a traceback, might quote the page."""
    return GateError(f"the gate '{name}' failed ({type(error).__name__}); repair or drop it")


def _checked(finding: Finding, size: int) -> Finding:
    found = Finding(*finding)  # a plugin may give a plain tuple, with or without the last field
    if found.reason not in REASONS or not is_rule_name(found.rule) or not 0 <= found.start <= found.end <= size:
        raise ValueError
    return found
