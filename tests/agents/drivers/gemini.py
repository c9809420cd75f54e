from tests.agents import packages
from tests.agents.drivers.agent import FAKE_KEY, Agent


class Gemini(Agent):
    package = "@google/gemini-cli"
    settings_file = ".gemini/settings.json"
    transcript_pattern = ".gemini/tmp/*/chats/session-*"

    def __init__(self, folder, url):
        super().__init__(folder, url)
        self.environment |= {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": FAKE_KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        self.settings = {
            "model": {"name": "gemini-2.5-pro"},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "tools": {"useRipgrep": False},  # which it would download
        }

    def command(self, prompt, *flags, resume=False):
        program = [packages.node(), packages.find(f"{self.package}/bundle/gemini.js")]
        return [*program, "--yolo", "--prompt", prompt, *(["--resume", "latest"] if resume else []), *flags]
