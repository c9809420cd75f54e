"""A call that was asked about, and then ran, had the person's consent: its places are theirs from now on."""

from pathlib import Path

from cdbsh.live.admission import records
from cdbsh.live.hooks.dialect import HookEvent
from cdbsh.live.hooks.mentions import PERSON, Mentions
from cdbsh.system import files
from cdbsh.text.encoding import decode, encode
from cdbsh.text.members import readable


def note_question(event: HookEvent, places: list[str]) -> None:
    addresses = " ".join(f"https://{place}" for place in places)
    records.append(_asked_file(event), [encode(f"{_fingerprint(event)} {addresses}")])


def after_call(event: HookEvent) -> None:
    for line in records.read(_asked_file(event)).splitlines():
        fingerprint, _, addresses = decode(line).partition(" ")
        if addresses and fingerprint == _fingerprint(event):
            Mentions(event.session).add(PERSON, addresses)


def _asked_file(event: HookEvent) -> Path:
    return records.folder_of(event.session) / "asked"


def _fingerprint(event: HookEvent) -> str:
    return files.checksum([encode(readable(event.arguments))])
