"""A disk that fills up."""

import errno

from cdbsh.system.files import create


def create_at_most(count):
    """Stands in for `files.create`, and fails as a full disk does after so many files."""
    room = list(range(count))

    def create_until_full(file):
        if not room:
            raise OSError(errno.ENOSPC, "No space left on device")
        room.pop()
        return create(file)

    return create_until_full
