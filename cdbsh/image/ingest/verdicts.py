"""What the gate finds in a session's bodies, each of which it is shown once."""

from collections import defaultdict

from cdbsh.core.pages import Kind
from cdbsh.core.protocols import ClearsMany, Gate
from cdbsh.core.verdict import Finding

Content = tuple[bytes, Kind]  # a digest, and the kind of page as which it was screened

BATCH_BYTES = 4 << 20  # the gate is twice as fast on many bodies in a row, since its automata stay in the CPU's cache
SHORT_BYTES = 512  # two bodies in three are shorter
HANDFUL = 16  # of short bodies, which a gate can nearly always clear at one look


class Verdicts:
    def __init__(self, gate: Gate) -> None:
        self._gate = gate
        self._clearer = gate if isinstance(gate, ClearsMany) else None
        self._found: dict[Content, list[Finding]] = {}
        self._waiting: dict[Kind, dict[bytes, bytes]] = defaultdict(dict)  # bodies, by digest
        self._waiting_bytes = 0
        self.shown: set[Content] = set()

    def show(self, digest: bytes, kind: Kind, body: bytes) -> None:
        if (content := (digest, kind)) not in self.shown:
            self.shown.add(content)
            self._waiting[kind][digest] = body
            self._waiting_bytes += len(body)
            if self._waiting_bytes >= BATCH_BYTES:
                self._screen_waiting()

    def found(self) -> dict[Content, list[Finding]]:
        """For each body so far that holds anything."""
        self._screen_waiting()
        return self._found

    def _screen_waiting(self) -> None:
        for kind, bodies in self._waiting.items():
            for digest in self._not_cleared(bodies, kind):
                if findings := list(self._gate.screen(bodies[digest], kind)):
                    self._found[digest, kind] = findings
        self._waiting.clear()
        self._waiting_bytes = 0

    def _not_cleared(self, bodies: dict[bytes, bytes], kind: Kind) -> list[bytes]:
        """The digests of the bodies that need a look of their own."""
        if self._clearer is None:
            return list(bodies)
        left = [digest for digest, body in bodies.items() if len(body) >= SHORT_BYTES]
        short = [digest for digest, body in bodies.items() if len(body) < SHORT_BYTES]
        for first in range(0, len(short), HANDFUL):
            handful = short[first : first + HANDFUL]
            if not self._clearer.clears([bodies[digest] for digest in handful], kind):
                left += handful
        return left
