import pytest

from tests.readers.reading import Reading, write


@pytest.fixture
def read(tmp_path):
    """Reads records, written one a line to a file in `tmp_path`."""
    return lambda *records: Reading(write(tmp_path / "main.jsonl", *records))
