"""The cuts that have been made in a conversation, kept so that each is repeated exactly, also after a restart."""

from contextlib import suppress
from pathlib import Path

import msgspec

from cdbsh.analysis.context.planner.items import Spans
from cdbsh.live.budget.conversation import WireConversation
from cdbsh.system import files
from cdbsh.system.home import sign

KEPT_CUTS = 16  # a person may go back to before the newest ones


class StandingCut(msgspec.Struct, frozen=True, kw_only=True):
    """It holds no text. Items go by their numbers in a `WireConversation`."""

    covers: int = 0  # how many items it was made for. All later ones are whole
    signature: bytes = b""  # of those items
    kept: dict[int, Spans | None] = {}  # None for a whole item; those that it lacks are gone
    thinking_before: int = 0  # signed thinking is gone up to this item
    notice_on: int | None = None  # the item that tells of those that are gone
    index_address: str = ""  # of the list of them

    def is_gone(self, number: int) -> bool:
        return number < self.covers and number not in self.kept


def signature_of(conversation: WireConversation, count: int) -> bytes:
    return sign(conversation.prefix_digests()[count])


class StandingCuts:
    def __init__(self, folder: Path) -> None:
        self._file = folder / "cuts"
        self._cuts: list[StandingCut] = []
        with suppress(FileNotFoundError, msgspec.DecodeError):  # a cut that is lost is made anew, for one cache miss
            self._cuts = msgspec.msgpack.decode(self._file.read_bytes(), type=list[StandingCut])

    def newest_for(self, conversation: WireConversation) -> StandingCut | None:
        if not self._cuts:
            return None
        digests = conversation.prefix_digests()
        fitting = (cut for cut in reversed(self._cuts) if cut.covers < len(digests))
        return next((cut for cut in fitting if sign(digests[cut.covers]) == cut.signature), None)

    def add(self, cut: StandingCut) -> None:
        cuts = [*self._cuts, cut][-KEPT_CUTS:]
        files.make_folder(self._file.parent)
        files.write(self._file, msgspec.msgpack.encode(cuts))
        self._cuts = cuts
