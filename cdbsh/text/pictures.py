"""Telling a real picture from text that claims to be one."""

_OPENINGS_AND_ENDINGS = (
    ("png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", b"IEND\xaeB`\x82"),
    ("jpg", b"\xff\xd8\xff", b"\xff\xd9"),
    ("gif", b"GIF87a", b"\0;"),
    ("gif", b"GIF89a", b"\0;"),
)


def picture_type(data: bytes) -> str | None:
    """The file extension, if the bytes both open and end as a picture does."""
    if data.startswith(b"RIFF") and data[8:15] == b"WEBPVP8" and int.from_bytes(data[4:8], "little") == len(data) - 8:
        return "webp"
    for extension, opening, ending in _OPENINGS_AND_ENDINGS:
        if data.startswith(opening) and data.endswith(ending):
            return extension
    return None
