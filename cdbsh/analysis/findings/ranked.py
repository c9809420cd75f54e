"""What went wrong in a session, the gravest first."""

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
    objections.objections,
    waste.costly_loops,
    waste.redone_work,
    waste.costly_cache_misses,
    seals.seals,  # last, since paging in for the others may seal a page
)


def findings(image: Image) -> list[Diagnosis]:
    dossier = Dossier(image)
    return sorted((found for detect in DETECTORS for found in detect(dossier)), key=lambda found: found.rank)
