import json
import signal
import subprocess
import sys
from itertools import count

import pytest
from hypothesis import HealthCheck, settings

from cdbsh.cli.run import run
from cdbsh.render.json import as_data
from cdbsh.render.layout import plain
from cdbsh.shell.dispatch import Shell
from tests.sessions import Transcript
from tests.tools import scratch

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# A background job ignores Ctrl-C, and the programs that its tests start would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(autouse=True)
def scratch_home(tmp_path_factory, monkeypatch):
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    with scratch.scratch_home() as home:
        yield home


class Driver(Shell):
    def ask(self, line):
        """A command's JSON answer. Raises if it fails."""
        return as_data(self.evaluate(line))

    @property
    def raw(self):
        return self.image._raw

    def screen(self, line, width=80):
        return b"".join(plain(self.evaluate(line), width)).decode()


@pytest.fixture
def save(tmp_path):
    """Writes a Transcript, or bytes, to a file in a new folder."""
    numbers = count()

    def write(content, name="session.jsonl"):
        path = tmp_path / f"saved{next(numbers)}" / name
        path.parent.mkdir(parents=True)
        path.write_bytes(content.bytes() if isinstance(content, Transcript) else content)
        return path

    return write


@pytest.fixture
def attach(save):
    """Attaches to a Transcript, bytes or a path."""

    def attached(target):
        debugger = Driver()
        debugger.attach(str(save(target) if isinstance(target, Transcript | bytes) else target))
        return debugger

    return attached


class Outcome(subprocess.CompletedProcess):
    @property
    def text(self):
        return self.stdout.decode()

    @property
    def error(self):
        return self.stderr.decode()

    @property
    def answers(self):
        return [json.loads(line) for line in self.stdout.splitlines()]


@pytest.fixture
def cdbsh(capfdbinary, monkeypatch, tmp_path):
    """Runs `cdbsh ARGUMENTS` in this process."""

    def call(*arguments, stdin=b""):
        (tmp_path / "stdin").write_bytes(stdin)
        with (tmp_path / "stdin").open() as opened:
            monkeypatch.setattr(sys, "stdin", opened)
            code = run(list(map(str, arguments)))
        return Outcome(arguments, code, *capfdbinary.readouterr())

    return call
