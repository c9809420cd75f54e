from tests.agents import packages
from tests.agents.drivers.agent import FAKE_KEY, Agent


class Cline(Agent):
    package = "cline"
    settings_file = ".cline/data/settings/global-settings.json"
    transcript_pattern = ".cline/data/sessions/*/*.messages.json"

    def __init__(self, folder, url):
        super().__init__(folder, url)
        self.program = packages.find("@cline/cli-*/bin/cline")
        provider = ["--provider", "openai-compatible", "--modelid", "model-a"]
        self.execute(self.program, "auth", *provider, "--apikey", FAKE_KEY, "--baseurl", f"{url}/v1")

    def command(self, prompt, *flags, resume=False):
        if resume:
            raise NotImplementedError("Cline is driven for one turn only")
        return [self.program, *flags, prompt]
