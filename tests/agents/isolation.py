"""Namespaces in which only loopback exists, and whose processes all end with the run. Linux only."""

import os
import socket
import subprocess
import sys
from pathlib import Path

MARK = "CDBSH_AGENTS_ISOLATED"
PASSED_ON = ("PATH", "TERM", "TMPDIR", "CDBSH_AGENTS", "CDBSH_AGENTS_NODE")
# Settings for a whole machine, which a copy of an agent would obey whatever its home is.
MACHINE_SETTINGS = [Path("/etc", name) for name in ("claude-code", "codex", "gemini-cli", "opencode", "github-copilot")]


def is_isolated():
    return MARK in os.environ and [name for _, name in socket.if_nameindex()] == ["lo"]


def run_isolated(*arguments):
    """Run Python with these arguments in new namespaces, with none of our variables that could hold a key."""
    as_root = ["--map-root-user"] if os.geteuid() else []
    unshare = ["unshare", "--net", "--mount", "--pid", "--mount-proc", "--fork", "--kill-child", *as_root]
    environment = {name: os.environ[name] for name in PASSED_ON if name in os.environ} | {MARK: "1"}
    return subprocess.run([*unshare, sys.executable, *arguments], env=environment).returncode


def furnish():
    """Make the new namespaces ready, from inside them."""
    if not is_isolated() or os.getpid() != 1:
        raise RuntimeError("this process is not the first in namespaces of its own")
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    for folder in MACHINE_SETTINGS:
        if folder.is_dir():
            subprocess.run(["mount", "--types", "tmpfs", "empty", folder], check=True)
