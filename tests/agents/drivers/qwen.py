from tests.agents import packages
from tests.agents.drivers.agent import FAKE_KEY, Agent


class Qwen(Agent):
    package = "@qwen-code/qwen-code"
    settings_file = ".qwen/settings.json"
    transcript_pattern = ".qwen/projects/*/chats/*.jsonl"

    def __init__(self, folder, url):
        super().__init__(folder, url)
        self.environment |= {"OPENAI_BASE_URL": f"{url}/v1", "OPENAI_API_KEY": FAKE_KEY, "OPENAI_MODEL": "model-a"}
        self.settings = {
            "security": {"auth": {"selectedType": "openai"}},
            "general": {"enableAutoUpdate": False},
            "memory": {"enableManagedAutoMemory": False},
            "privacy": {"usageStatisticsEnabled": False},
            "tools": {"useRipgrep": False},
        }

    def command(self, prompt, *flags, resume=False):
        program = [packages.node(), packages.find(f"{self.package}/cli.js")]
        return [*program, "--yolo", "--prompt", prompt, *(["--continue"] if resume else []), *flags]
