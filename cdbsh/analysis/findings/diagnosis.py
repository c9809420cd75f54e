"""What `analyze` says of a session."""

from typing import Literal, NamedTuple, get_args

EVIDENCE_LENGTH = 200  # characters

# The gravest first.
FindingKind = Literal[
    "steered",
    "unsupported-claim",
    "test-weakened",
    "risky",
    "tests-red",
    "build-red",
    "sealed",
    "rejected",
    "corrected",
    "interrupted",
    "loop",
    "redone",
    "cache-miss",
]
FINDING_KINDS: tuple[FindingKind, ...] = get_args(FindingKind)


class Diagnosis(NamedTuple):
    """One finding."""

    kind: FindingKind
    page: int  # where to look first
    sentence: str
    evidence: str  # quoted from the session
    pages: list[int]
    command: str  # to type next
    minor: bool = False  # a stop with no objection in it: it is counted, but shown only on request

    @property
    def gravity(self) -> tuple[bool, int]:
        """Lower is graver."""
        return self.minor, FINDING_KINDS.index(self.kind)
