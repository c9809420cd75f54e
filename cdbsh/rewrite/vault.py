"""Where text that was paged out is kept: private files, each named by its SHA-256. Only admission gives it back."""

import re
from hashlib import sha256

from cdbsh.core.errors import CdbshError, DamageError, UsageError
from cdbsh.system import files
from cdbsh.system.home import paged_out

SHORTEST_ADDRESS = 16  # digits


def address_of(data: bytes) -> str:
    return sha256(data).hexdigest()


def keep(data: bytes, *, durable: bool = True) -> None:
    file = paged_out(address_of(data))
    files.make_folder(file.parent)
    if not file.is_file() or file.read_bytes() != data:
        files.write(file, data, durable=durable)


def unscreened(address: str) -> bytes:
    """The bytes at an address, or at the only one that starts so, verified. They have yet to pass the gate."""
    if not re.fullmatch(f"[0-9a-f]{{{SHORTEST_ADDRESS},64}}", address):
        raise UsageError(f"an address is {SHORTEST_ADDRESS} to 64 hexadecimal digits; copy it from the stub")
    found = list(paged_out(address).parent.glob(address.ljust(64, "?")))
    if not found:
        raise CdbshError("nothing is kept at this address; fetch it with the CDBSH_HOME that paged it out")
    if len(found) > 1:
        raise CdbshError("several texts are kept at addresses that start so; run the tool again")
    data = found[0].read_bytes()
    if address_of(data) != found[0].name:
        raise DamageError(f"{found[0]} is damaged; pass the original through cdbsh again to replace it")
    return data
