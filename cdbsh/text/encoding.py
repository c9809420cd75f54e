"""Text as pages hold it: UTF-8, in which half of a surrogate pair survives."""


def encode(text: str) -> bytes:
    """JSON can hold half of a surrogate pair, and a page gives it back as it was."""
    return text.encode("utf-8", "surrogatepass")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def shortened(data: bytes, size: int) -> bytes:
    """At most `size` bytes, ending between characters."""
    while 0 < size < len(data) and data[size] & 0xC0 == 0x80:
        size -= 1
    return data[:size]
