"""What the drivers share."""

import json
import os
import subprocess
from abc import ABC, abstractmethod

from tests.agents.isolation import is_isolated

FAKE_KEY = "not-a-key"
TIMEOUT_SECONDS = 180


class Agent(ABC):
    """An agent with a new home and project. `url` is the mock's, or that of something in front of it.

    Before a run, a test may change `environment`, `settings` and `flags`, and put files in `home` and `project`.
    """

    package: str  # in npm
    settings_file: str  # in the home
    transcript_pattern: str  # in the home

    def __init__(self, folder, url):
        self.url = url
        self.home, self.project = folder.resolve() / "home", folder.resolve() / "project"
        (self.home / "tmp").mkdir(parents=True)
        self.project.mkdir()
        self.environment = {
            "HOME": str(self.home),
            "TMPDIR": str(self.home / "tmp"),
            "CDBSH_HOME": str(self.home / "cdbsh"),
            "PATH": os.defpath,
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "DO_NOT_TRACK": "1",
        }
        self.settings = {}
        self.flags = []
        self.prompts = []  # all that it was asked

    @abstractmethod
    def command(self, prompt, *flags, resume=False):
        """The command line for one headless turn. `resume` goes on with the latest session."""

    def save_settings(self):
        write(self.home / self.settings_file, json.dumps(self.settings))

    def prepare(self):
        """Call this before starting the agent in any other way than `run` or `execute`."""
        if not is_isolated():
            raise RuntimeError("agents run only where there is no network; use `python -m tests.agents`")
        self.save_settings()

    def run(self, prompt, *flags, resume=False, check=True):
        self.prompts.append(prompt)
        return self.execute(*self.command(prompt, *self.flags, *flags, resume=resume), check=check)

    def execute(self, *command, stdin="", check=True):
        """Run any program as the agent is run."""
        self.prepare()
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.project,
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            timeout=TIMEOUT_SECONDS,
        )
        assert not (check and done.returncode), f"exit {done.returncode}\n{done.stdout[-2000:]}\n{done.stderr[-2000:]}"
        return done

    def file(self, name, text):
        """Put a file in the project."""
        return write(self.project / name, text)

    @property
    def transcripts(self):
        """The latest to change comes last."""
        return sorted(self.home.glob(self.transcript_pattern), key=lambda path: path.stat().st_mtime_ns)

    @property
    def transcript(self):
        return self.transcripts[-1]


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path
