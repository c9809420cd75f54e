import json

from tests.agents import packages
from tests.agents.drivers.agent import FAKE_KEY, Agent, write

NEED_A_NETWORK = (
    *("apps", "plugins", "remote_plugin", "api_key_model_discovery"),
    *("daemon_auto_start", "daemon_updates", "unbounded_connection_retries"),
)


class Codex(Agent):
    """Its settings have dotted names. Its default model calls tools from scripts; gpt-5.5 calls them directly."""

    package = "@openai/codex"
    settings_file = ".codex/config.toml"
    transcript_pattern = ".codex/sessions/**/rollout-*.jsonl"

    def __init__(self, folder, url):
        super().__init__(folder, url)
        self.environment["MOCK_KEY"] = FAKE_KEY
        self.settings = {
            "model_provider": "mock",
            "model_providers.mock.name": "mock",
            "model_providers.mock.base_url": f"{url}/v1",
            "model_providers.mock.env_key": "MOCK_KEY",
            "model_providers.mock.request_max_retries": 0,
            "model_providers.mock.stream_max_retries": 0,
            # It runs only what the script says, and inside our namespaces.
            "approval_policy": "never",
            "sandbox_mode": "danger-full-access",
            "web_search": "disabled",
            "check_for_update_on_startup": False,
            "analytics.enabled": False,
            "feedback.enabled": False,
            "otel.metrics_exporter": "none",
            **{f"features.{name}": False for name in NEED_A_NETWORK},
        }

    def save_settings(self):
        lines = [f"{name} = {json.dumps(value)}\n" for name, value in self.settings.items()]
        write(self.home / self.settings_file, "".join(lines))

    def command(self, prompt, *flags, resume=False):
        program = packages.find(f"{self.package}-*/vendor/*/bin/codex")
        return [program, "exec", "--skip-git-repo-check", *flags, *(["resume", "--last"] if resume else []), prompt]
