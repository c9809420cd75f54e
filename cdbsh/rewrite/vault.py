"""Where text that was paged out is kept: private files, each named by its SHA-256."""

import re
from hashlib import sha256

from cdbsh.core.errors import CdbshError, DamageError, UsageError
from cdbsh.system import files
from cdbsh.system.home import paged_out


def address_of(data: bytes) -> str:
    return sha256(data).hexdigest()


def keep(data: bytes) -> None:
    file = paged_out(address_of(data))
    files.make_folder(file.parent)
    if not file.is_file() or file.read_bytes() != data:
        files.write(file, data)


def unscreened(address: str) -> bytes:
    """The bytes at an address, verified. They have yet to pass the gate."""
    if not re.fullmatch("[0-9a-f]{64}", address):
        raise UsageError("an address is 64 hexadecimal digits; copy it from the stub")
    file = paged_out(address)
    if not file.is_file():
        raise CdbshError("nothing is kept at this address; fetch it with the CDBSH_HOME that paged it out")
    data = file.read_bytes()
    if address_of(data) != address:
        raise DamageError(f"{file} is damaged; pass the original through cdbsh again to replace it")
    return data
