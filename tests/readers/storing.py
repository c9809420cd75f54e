"""Reading the sessions of a store as `sync` does."""

from tests.readers.reading import Reading


def readings(reader, store, scratch):
    """By the id that each has in its store."""
    assert reader.is_store(store)
    found = {}
    for number, stored in enumerate(reader.sessions_in(store)):
        ((name, content),) = reader.export(store, stored.id).items()
        path = scratch / f"exported-{number}-{name}"
        path.write_bytes(content)
        found[stored.id] = Reading(path)
    return found
