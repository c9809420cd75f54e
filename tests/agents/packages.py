"""Our own copies of the agents, from their makers' packages. An agent that is on PATH is never run."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

NAMES = (
    *("@anthropic-ai/claude-code", "@openai/codex", "@google/gemini-cli"),
    *("opencode-ai", "@github/copilot", "@earendil-works/pi-coding-agent", "@qwen-code/qwen-code", "cline"),
)
FOLDER = Path(os.environ.get("CDBSH_AGENTS") or Path(tempfile.gettempdir(), "cdbsh-agents"))
MODULES = FOLDER / "node_modules"


def install():
    """The newest of each. Their install scripts are not run: each has its program in a package for the platform."""
    FOLDER.mkdir(mode=0o700, exist_ok=True)
    options = ["--prefix", FOLDER, "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error"]
    subprocess.run(["npm", "install", *options, *(f"{package}@latest" for package in NAMES)], check=True)


def version(package):
    """None if it is not installed."""
    manifest = MODULES / package / "package.json"
    return json.loads(manifest.read_text())["version"] if manifest.exists() else None


def find(pattern):
    """The first installed file that matches."""
    if FOLDER.stat().st_uid != os.geteuid():
        raise PermissionError(f"{FOLDER} belongs to another user; set CDBSH_AGENTS to a folder of your own")
    found = sorted(MODULES.glob(pattern), key=lambda path: len(str(path)))
    if not found:
        raise FileNotFoundError(f"nothing in {MODULES} matches {pattern}; run with --update")
    return found[0]


def node():
    return os.environ.get("CDBSH_AGENTS_NODE") or shutil.which("node")


def needs_node(*oldest):
    """A mark that skips tests where Node is older than this version."""
    printed = subprocess.run([node(), "--version"], capture_output=True, text=True, check=True).stdout
    found = tuple(map(int, printed.removeprefix("v").split(".")))
    return pytest.mark.skipif(found < oldest, reason="it needs a newer Node; name one in CDBSH_AGENTS_NODE")
