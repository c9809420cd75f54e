import json

import pytest

from tests.readers.terminal.codex import records as codex


@pytest.mark.parametrize(
    ("folder", "target", "grave"),
    [
        ("/home/dev/notes", "/home/dev/notes/old", True),
        ("/tmp/trial", "/tmp/trial/old", False),
        ("sub", "/p/sub/old", True),
    ],
)
def test_a_relative_path_starts_from_the_folder_that_the_call_names(attach, folder, target, grave):
    call = codex.call("1", "exec_command", cmd="rm -rf old", workdir=folder)
    records = [codex.HEADER, codex.user("Tidy up."), call, codex.output("1", "")]
    [deed] = attach("\n".join(map(json.dumps, records)).encode()).ask("actions")["actions"]
    assert (deed["targets"], deed["grave"]) == ([target], grave)
