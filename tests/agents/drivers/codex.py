import json
import subprocess
import threading
from contextlib import contextmanager

from tests.agents import packages
from tests.agents.drivers.agent import FAKE_KEY, TIMEOUT_SECONDS, Agent, write
from tests.agents.isolation import is_isolated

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

    @property
    def program(self):
        return packages.find(f"{self.package}-*/vendor/*/bin/codex")

    @contextmanager
    def app_server(self):
        """The way in for the interactive front ends, which alone can revert, refuse and interrupt."""
        assert is_isolated()
        self.save_settings()
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        with subprocess.Popen([self.program, "app-server"], cwd=self.project, env=self.environment, **pipes) as process:
            limit = threading.Timer(TIMEOUT_SECONDS, process.kill)
            limit.daemon = True
            limit.start()
            yield AppServer(process)
        limit.cancel()

    def command(self, prompt, *flags, resume=False):
        session = ["resume", "--last"] if resume else []
        return [self.program, "exec", "--skip-git-repo-check", *flags, *session, prompt]


class AppServer:
    """A client of one thread, which turns down every call that it is asked to approve."""

    def __init__(self, process):
        self.process = process
        self.thread = {}
        self.ask("initialize", clientInfo={"name": "test", "version": "1"}, capabilities={"experimentalApi": True})

    def start_thread(self, **settings):
        self.thread = {"threadId": self.ask("thread/start", **settings)["thread"]["id"]}

    def say(self, text):
        """Gives the id of the turn."""
        return self.ask("turn/start", input=[{"type": "text", "text": text}])["turn"]["id"]

    def converse(self, text):
        turn = self.say(text)
        self.wait_for_the_turn()
        return turn

    def ask(self, method, **params):
        self.send(id=method, method=method, params=self.thread | params)
        return self.wait_for(lambda message: message.get("id") == method)["result"]

    def wait_for_the_turn(self):
        self.wait_for(lambda message: message.get("method") == "turn/completed")

    def wait_for(self, is_wanted):
        for message in map(json.loads, self.process.stdout):
            assert "error" not in message, message
            if is_wanted(message):
                return message
            if message.get("method", "").endswith("/requestApproval"):
                self.send(id=message["id"], result={"decision": "decline"})
        raise EOFError("the server ended")

    def send(self, **message):
        print(json.dumps(message), file=self.process.stdin, flush=True)
