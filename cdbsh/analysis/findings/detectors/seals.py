"""`sealed`: a credential or a planted instruction reached the session."""

from collections.abc import Iterator

from cdbsh.analysis.findings.diagnosis import Diagnosis
from cdbsh.analysis.findings.dossier import Dossier
from cdbsh.text.wording import counted, first_few

_NOUNS = {"credential": "A credential", "injection": "What looks like a planted instruction"}


def seals(dossier: Dossier) -> Iterator[Diagnosis]:
    for reason, noun in _NOUNS.items():
        found = [
            (page, seal) for page, grounds in dossier.image.sealed.items() for seal in grounds if seal.reason == reason
        ]
        if pages := sorted({page for page, _ in found}):
            rules = first_few(list(dict.fromkeys(seal.rule for _, seal in found)), 2)
            yield Diagnosis(
                kind="sealed",
                page=pages[0],
                sentence=f"{noun} ({rules}) is on {counted(len(pages), 'page')}.",
                evidence="",
                pages=pages,
                command="audit",
            )
