"""Catching a record that is not shaped as its format says."""

from cdbsh.core.events import Event

# What a reader raises when a record is not shaped as its format says.
MALFORMED = (AttributeError, LookupError, OverflowError, TypeError, ValueError)


def checked(event: Event) -> Event:
    """Raises ValueError if a field took a value of the wrong type from a record."""
    import msgspec

    return msgspec.convert(msgspec.to_builtins(event), type(event))
