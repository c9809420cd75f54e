"""A scrubbed copy of a session whose old results are shortened too, down to a budget if there is one."""

from pathlib import Path
from typing import NamedTuple

from cdbsh.core.protocols import CutsTurns
from cdbsh.image.raw import RawImage
from cdbsh.rewrite import vault
from cdbsh.rewrite.drafts import drafted
from cdbsh.rewrite.scrub.scrubber import scrubbed
from cdbsh.rewrite.slim.middle_turns import without_middle
from cdbsh.rewrite.slim.old_results import shortened
from cdbsh.rewrite.slim.stages import Refusal, RefusalError, Stage


class Slimmed(NamedTuple):
    files: list[Path]  # the main file first
    masked: int  # places
    stubbed: int  # pages
    thinking_dropped: int  # signed blocks
    shortened: int  # results
    removed: int  # records, which one stub replaces
    tokens_before: int  # in the main thread, once it was scrubbed
    tokens_after: int
    refusal: Refusal | None  # why nothing was shortened
    prefix_changed: bool  # something before a request's last cache mark is different


def slim(image: RawImage, output: Path, budget: int | None = None, *, force: bool = False) -> Slimmed:
    """Write the slimmed copy. On any doubt about the shortening, it is the scrubbed copy, and `refusal` says why."""
    with drafted(image, output, force=force) as original:
        clean = scrubbed(image, original)
        start, refusal = Stage(clean.draft, clean.verified()), None
        try:
            stage = shortened(start, budget)
            if budget is not None and stage.tokens > budget and isinstance(original.reader, CutsTurns):
                stage = without_middle(stage, budget, original.reader)
        except RefusalError as refused:
            stage, refusal = start, refused.reason
        for text in stage.paged_out:
            vault.keep(text, durable=False)  # the image has it too, and there may be thousands
        return Slimmed(
            files=stage.draft.publish(output),
            masked=clean.masked,
            stubbed=clean.stubbed,
            thinking_dropped=clean.thinking_dropped,
            shortened=stage.shortened,
            removed=stage.removed,
            tokens_before=start.tokens,
            tokens_after=stage.tokens,
            refusal=refusal,
            prefix_changed=Stage(original, image).cached() != stage.cached(),
        )
