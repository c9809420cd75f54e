import json

from tests.agents import packages
from tests.agents.drivers.agent import FAKE_KEY, Agent, write


class Pi(Agent):
    package = "@earendil-works/pi-coding-agent"
    settings_file = ".pi/agent/settings.json"
    transcript_pattern = ".pi/agent/sessions/*/*.jsonl"

    def __init__(self, folder, url):
        super().__init__(folder, url)
        self.program = [packages.node(), packages.find(f"{self.package}/dist/bundle/cli.js")]
        self.environment |= {"ANTHROPIC_API_KEY": FAKE_KEY, "PI_OFFLINE": "1", "PI_SKIP_VERSION_CHECK": "1"}
        self.settings = {"defaultProvider": "anthropic", "defaultModel": "claude-sonnet-4-6"}
        write(self.home / ".pi/agent/models.json", json.dumps({"providers": {"anthropic": {"baseUrl": url}}}))

    def command(self, prompt, *flags, resume=False):
        return [*self.program, *(["--continue"] if resume else []), *flags, "--print", prompt]
