"""Screening the texts that are no page's body: a command, a recorded file, or what an analysis has put together."""

from collections.abc import Iterable

from cdbsh.core.errors import SealedError
from cdbsh.core.pages import FileFact, Kind, Page
from cdbsh.core.verdict import Finding
from cdbsh.gates.masking import mask_in_place
from cdbsh.image.masks import MaskedPage
from cdbsh.image.raw import RawImage, text_of_facts
from cdbsh.text.encoding import decode, encode


class OtherTexts:
    def __init__(self, raw: RawImage, kind: Kind, waived_on: Iterable[Page]) -> None:
        """What was waived on one of these pages passes."""
        self._raw = raw
        self._kind: Kind = kind
        self._pages = list(waived_on)

    def findings(self, text: str) -> list[Finding]:
        before = self._pages[0].number if self._pages else 0
        findings = self._raw.findings_in(encode(text), self._kind, before)
        rules = {found.rule for found in findings}
        waived = {rule for rule in rules if any(self._raw.policy.waives(page, rule) for page in self._pages)}
        return [found for found in findings if found.rule not in waived]

    def masked(self, text: str, what: str, beside: MaskedPage | None = None) -> str:
        """`what` names the text in a refusal. What is masked in the page `beside` is masked here, guesses too."""
        data, findings = encode(text), self.findings(text)
        if refusal := next((found for found in findings if not found.is_maskable), None):
            raise SealedError(f"{what} is sealed ({refusal.rule}); see `help clear`")
        spans = [*((found.start, found.end) for found in findings), *(beside.places_in(data) if beside else ())]
        return decode(mask_in_place(data, spans))


def masked_facts(raw: RawImage, page: Page, facts: list[FileFact]) -> list[FileFact]:
    texts, body = OtherTexts(raw, page.kind, waived_on=[page]), raw.masked(page)
    if not body and not texts.findings(text_of_facts(facts)):
        return facts
    what = f"the file recorded at page {page.number}"
    return [
        fact._replace(
            path=texts.masked(fact.path, what),
            old=texts.masked(fact.old, what, body),
            text=texts.masked(fact.text, what, body),
        )
        for fact in facts
    ]
