"""The size limit of a request, and unpacking one that is compressed."""

import gzip
import io
import zlib

import zstandard

from cdbsh.core.errors import LimitError
from cdbsh.live.gateway.wire.view import UnreadableError

MAX_BODY_BYTES = 64 << 20
TOO_LARGE = f"the request is over the limit of {MAX_BODY_BYTES >> 20} MiB; compact the session, or start another"


def unpacked(body: bytes, encoding: str) -> bytes:
    """`encoding` is the value of Content-Encoding."""
    try:
        match encoding.strip().lower():
            case "" | "identity":
                return body
            case "gzip":
                plain = gzip.GzipFile(fileobj=io.BytesIO(body)).read(MAX_BODY_BYTES + 1)
            case "zstd":
                unpacking = zstandard.ZstdDecompressor().stream_reader(body, read_across_frames=True)
                plain = unpacking.read(MAX_BODY_BYTES + 1)
            case _:
                raise UnreadableError("the request is compressed with something other than gzip or zstd")
    except (EOFError, OSError, zlib.error, zstandard.ZstdError):
        raise UnreadableError("the request is not compressed as its Content-Encoding says") from None
    if len(plain) > MAX_BODY_BYTES:
        raise LimitError(TOO_LARGE)
    return plain
