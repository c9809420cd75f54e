from tests.agents import packages
from tests.agents.drivers.agent import FAKE_KEY, Agent


class Copilot(Agent):
    package = "@github/copilot"
    settings_file = ".copilot/settings.json"
    transcript_pattern = ".copilot/session-state/*/events.jsonl"

    def __init__(self, folder, url):
        super().__init__(folder, url)
        self.environment |= {
            "COPILOT_PROVIDER_TYPE": "anthropic",
            "COPILOT_PROVIDER_BASE_URL": url,
            "COPILOT_PROVIDER_API_KEY": FAKE_KEY,
            "COPILOT_MODEL": "claude-sonnet-4.6",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def command(self, prompt, *flags, resume=False):
        resuming = [f"--resume={self.transcript.parent.name}"] if resume else []
        program = packages.find(f"{self.package}-*/copilot")
        return [program, "--allow-all-tools", "--disable-client-telemetry", *resuming, *flags, "--prompt", prompt]
