"""Text as pages hold it: UTF-8, in which half of a surrogate pair survives."""


def encode(text: str) -> bytes:
    """JSON can hold half of a surrogate pair, and a page gives it back as it was."""
    return text.encode("utf-8", "surrogatepass")


def decode(data: bytes) -> str:
    return data.decode("utf-8", "surrogatepass")


def shortened(data: bytes, size: int) -> bytes:
    """At most `size` bytes, ending between characters."""
    while size > 0 and continues_character(data, size):
        size -= 1
    return data[:size]


def first_lines(data: bytes, size: int) -> bytes:
    """At most `size` bytes: whole lines if they fill half of that, and otherwise whole characters."""
    return shortened(data, data.rfind(b"\n", size // 2, size) + 1 or size)


def last_lines(data: bytes, size: int) -> bytes:
    """Likewise from the end, of data that is longer than `size`."""
    earliest = len(data) - size
    start = data.find(b"\n", earliest, earliest + size // 2) + 1 or earliest
    while continues_character(data, start):
        start += 1
    return data[start:]


def continues_character(data: bytes, position: int) -> bool:
    return position < len(data) and data[position] & 0xC0 == 0x80
