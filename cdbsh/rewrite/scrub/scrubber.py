"""Taking secrets, withheld pages and people's names out of a session's records."""

from functools import lru_cache, partial

from cdbsh.core.verdict import MASK
from cdbsh.gates.people import People
from cdbsh.image.raw import RawImage
from cdbsh.image.records.guesses import RecordGuesses
from cdbsh.image.records.leaves import is_content, is_opaque, name_of
from cdbsh.image.records.nodes import Node
from cdbsh.image.records.secrets import Secrets
from cdbsh.image.records.splice import changed
from cdbsh.image.records.strays import survey
from cdbsh.image.records.trees import RecordTree, inside
from cdbsh.rewrite.drafts import Draft
from cdbsh.rewrite.scrub.signed_thinking import without_changed_thinking
from cdbsh.rewrite.scrub.verifying import ScrubbedDraft
from cdbsh.rewrite.scrub.withheld_pages import WithheldPages

_KEPT_FRAME_TEXTS = 1024


def scrubbed(image: RawImage, original: Draft, people: People | None = None) -> ScrubbedDraft:
    """Without `people`, names are kept.

    It takes two walks, since a later record may show that a word in an earlier one is a secret or a name.
    """
    secrets, withheld = Secrets(image), WithheldPages(image)
    for strings, _ in survey(image, original, secrets):
        if people:
            people.learn(b"\n".join(text for _, text in strings))
    scrubber = _Scrubber(secrets, withheld, people)
    has_work = people or secrets or withheld.pages
    draft = original.changed(scrubber.clean_record) if has_work else original.copied(original.lines)
    return ScrubbedDraft(
        draft=draft,
        original=original,
        image=image,
        secrets=secrets,
        withheld=withheld,
        masked=scrubber.masked,
        thinking_dropped=scrubber.thinking_dropped,
    )


class _Scrubber:
    def __init__(self, secrets: Secrets, withheld: WithheldPages, people: People | None) -> None:
        self._secrets = secrets
        self._withheld = withheld
        self._people = people
        self._unnamed_frame = lru_cache(_KEPT_FRAME_TEXTS)(self._unnamed)  # every record may name its folder
        self._harmless: set[int] = set()  # the hashes of the frame's leaves that need no change
        self.masked = 0  # places
        self.thinking_dropped = 0  # signed blocks

    def clean_record(self, record: RecordTree) -> bytes:
        clean = changed(record, partial(self._clean, self._secrets.guesses.in_record(record.leaves)))
        clean, dropped = without_changed_thinking(record, clean)
        self.thinking_dropped += dropped
        return clean

    def _clean(self, guesses: RecordGuesses, leaf: Node) -> bytes:
        """Most leaves are a record's frame, such as its names and types, and are the same in every record."""
        mark = hash((leaf.form, leaf.key, name_of(leaf), leaf.text))
        if mark in self._harmless:
            return leaf.text
        if is_opaque(leaf):
            shown_on = self._withheld.page_of_picture(leaf)
            return self._withheld.stub(shown_on) if shown_on else leaf.text
        inner, is_frame = inside(leaf), not is_content(leaf)
        may_be_page = bool(self._withheld.pages) and not is_frame
        page = self._withheld.page_of(leaf) if may_be_page else None
        if page and not (inner and page.kind == "call"):  # arguments that came as JSON must stay JSON
            return self._withheld.stub(page)
        text = changed(inner, partial(self._clean, guesses)) if inner else leaf.text
        if may_be_page:
            text = self._withheld.stubbed_within(text)
        text = self._masked(leaf, text, guesses)
        if not is_frame:
            return self._unnamed(text)
        if not text.isalpha():  # one word, such as a type, names nobody, even if somebody has that name
            text = self._unnamed_frame(text)
        if text == leaf.text and not inner:
            self._harmless.add(mark)
        return text

    def _masked(self, leaf: Node, text: bytes, guesses: RecordGuesses) -> bytes:
        masked = self._secrets.masked(leaf, text, guesses) if self._secrets else text
        if masked != text:
            self.masked += max(1, masked.count(MASK.encode()) - text.count(MASK.encode()))
        return masked

    def _unnamed(self, text: bytes) -> bytes:
        return self._people.replaced(text) if self._people else text
