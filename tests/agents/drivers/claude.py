from tests.agents import packages
from tests.agents.drivers.agent import FAKE_KEY, Agent


class ClaudeCode(Agent):
    package = "@anthropic-ai/claude-code"
    settings_file = ".claude/settings.json"
    transcript_pattern = ".claude/projects/*/*.jsonl"

    def __init__(self, folder, url):
        super().__init__(folder, url)
        self.environment |= {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": FAKE_KEY,
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "DISABLE_UPDATES": "1",
        }
        self.settings = {"permissions": {"defaultMode": "default", "allow": ["Bash", "Read", "Edit", "Write"]}}

    def command(self, prompt, *flags, resume=False):
        resuming = ["--resume", self.transcript.stem] if resume else []
        return [packages.find(f"{self.package}-*/claude"), "--print", prompt, *resuming, *flags]
