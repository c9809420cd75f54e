import random

import zstandard

from cdbsh.image.format import unlisted


def test_a_file_ends_with_its_first_short_frame(tmp_path, monkeypatch):
    monkeypatch.setattr(unlisted, "FULL_FRAME_BYTES", 100_000)
    frames = [zstandard.compress(random.Random(size).randbytes(size)) for size in (100_000, 100_000, 7, 1, 99_999)]
    source = tmp_path / "source"
    source.write_bytes(b"".join(frames))
    assert [original.size for original in unlisted.originals_in(source)] == [200_007, 1, 99_999]
    source.write_bytes(b"".join(frames)[:-1])
    assert unlisted.originals_in(source) == []
