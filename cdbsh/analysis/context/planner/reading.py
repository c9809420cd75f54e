"""Reading a thread's pages in order, which takes a while in a long session."""

from collections.abc import Iterable, Iterator, Sequence
from time import monotonic

from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.system.progress import progress

QUIET_SECONDS = 1
BATCH_PAGES = 500  # the gate is a third quicker while its tables stay in the processor's cache


def seen_by(thread: str, pages: Iterable[Page]) -> list[Page]:
    return [page for page in pages if page.thread == thread and not page.unseen]


def bodies(image: Image, pages: Sequence[Page], description: str) -> Iterator[tuple[Page, bytes | None]]:
    """A page that is withheld has no body."""
    quiet_until, reported = monotonic() + QUIET_SECONDS, 0
    with progress(description) as advance:
        for start in range(0, len(pages), BATCH_PAGES):
            batch = pages[start : start + BATCH_PAGES]
            yield from [(page, image.open_body(page)) for page in batch]
            if monotonic() > quiet_until:
                advance(start + len(batch) - reported, len(pages))
                reported = start + len(batch)
