"""What went wrong in a session, the gravest first."""

from collections.abc import Iterable

from cdbsh.analysis.findings.detectors import claims, objections, red_tests, risky, seals, steering, waste, weakening
from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.dossier import Dossier
from cdbsh.image.safe import Image

DETECTORS = (
    steering.steered,
    claims.unsupported_claims,
    weakening.weakened_tests,
    risky.unasked_risks,
    red_tests.tests_left_red,
    red_tests.build_left_red,
    objections.objections,
    waste.costly_loops,
    waste.redone_work,
    waste.costly_cache_misses,
    seals.seals,  # last, since paging in for the others may seal a page
)


def findings(image: Image) -> list[Diagnosis]:
    """Within a kind the latest comes first, since it is the likeliest still to matter."""
    dossier = Dossier(image)
    found = [one for detect in DETECTORS for one in detect(dossier)]
    return sorted(found, key=lambda one: (one.gravity, -one.page))


def notable(found: Iterable[Diagnosis]) -> list[Diagnosis]:
    """Without the minor ones, and those about a page that a graver one already cites."""
    kept: list[Diagnosis] = []
    cited: set[int] = set()
    for one in found:
        if not one.minor and one.page not in cited:
            kept.append(one)
            cited.update(one.pages)
    return kept
