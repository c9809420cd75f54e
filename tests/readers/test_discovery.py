import subprocess
import sys

FINDING = """
import sys
from pathlib import Path
from cdbsh.readers.detect import every_reader

for reader in every_reader():
    assert not reader.recognises([{"unheard": "of"}]) and not list(reader.history())
    if hasattr(reader, "stores"):
        assert not list(reader.stores()) and not reader.is_store(Path(sys.executable))
print(*sys.modules)
"""


def test_finding_transcripts_imports_no_parser():
    done = subprocess.run([sys.executable, "-c", FINDING], capture_output=True, text=True, check=True)
    assert "cdbsh.readers.terminal.pi" in done.stdout.split()
    assert "cdbsh.readers.common.entries" not in done.stdout.split()
