import json
import os
import re
import subprocess
from contextlib import contextmanager
from urllib.request import Request, urlopen

from tests.agents import packages
from tests.agents.drivers.agent import FAKE_KEY, TIMEOUT_SECONDS, Agent

TURNED_OFF = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE")


class OpenCode(Agent):
    """Its transcript is the database of all its sessions."""

    package = "opencode-ai"
    settings_file = ".config/opencode/opencode.json"
    transcript_pattern = ".local/share/opencode/opencode.db"

    def __init__(self, folder, url):
        super().__init__(folder, url)
        self.program = packages.find("opencode-linux-*/bin/opencode")
        self.environment |= {f"OPENCODE_DISABLE_{name}": "1" for name in TURNED_OFF}
        # It would install packages as it starts, and download ripgrep, of which Codex has a copy.
        self.environment |= {"npm_config_offline": "true", "npm_config_registry": url}
        self.environment["PATH"] += f"{os.pathsep}{packages.find('@openai/codex-*/vendor/*/*/rg').parent}"
        self.settings = {
            "model": "anthropic/claude-sonnet-4-6",
            "enabled_providers": ["anthropic"],
            "provider": {"anthropic": {"options": {"baseURL": f"{url}/v1", "apiKey": FAKE_KEY}}},
            "share": "disabled",
        }

    def command(self, prompt, *flags, resume=False):
        return [self.program, "run", *(["--continue"] if resume else []), *flags, "--", *prompt.split(" ")]

    @contextmanager
    def serving(self):
        """Starts its server, for what only its own interface can do. Gives a function that calls the server."""

        def ask(path, body=None):
            request = Request(address + path, body and json.dumps(body).encode(), {"Content-Type": "application/json"})
            with urlopen(request, timeout=TIMEOUT_SECONDS) as reply:
                return json.load(reply)

        self.prepare()
        command = [self.program, "serve", "--hostname", "127.0.0.1", "--port", "0"]
        with subprocess.Popen(
            command, cwd=self.project, env=self.environment, stdout=subprocess.PIPE, text=True
        ) as server:
            try:
                address = next(found[0] for line in server.stdout if (found := re.search(r"http://[\d.:]+", line)))
                yield ask
            finally:
                server.kill()
