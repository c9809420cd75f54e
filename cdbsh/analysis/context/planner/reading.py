"""Reading a thread's pages in order, which takes a while in a long session."""

from collections.abc import Iterable, Iterator, Sequence
from time import monotonic

from cdbsh.core.pages import Page
from cdbsh.image.safe import Image
from cdbsh.system.progress import progress

QUIET_SECONDS = 1


def seen_by(thread: str, pages: Iterable[Page]) -> list[Page]:
    return [page for page in pages if page.thread == thread and not page.unseen]


def bodies(image: Image, pages: Sequence[Page], description: str) -> Iterator[tuple[Page, bytes | None]]:
    """A page that is withheld has no body."""
    quiet_until, reported = monotonic() + QUIET_SECONDS, 0
    with progress(description) as advance:
        for done, page in enumerate(pages, 1):
            yield page, image.open_body(page)
            if monotonic() > quiet_until:
                advance(done - reported, len(pages))
                reported = done
