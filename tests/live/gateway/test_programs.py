"""`cdbsh gateway`, and `cdbsh run` with a script in the agent's place."""

import json
import os
import pty
import signal
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

from tests.live.gateway.conversing import SECRET, anthropic, send

CDBSH = [sys.executable, "-m", "cdbsh"]
PIPES = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}


@pytest.fixture
def run(tmp_path, model, monkeypatch):
    """Gives the command that runs some Python as the agent."""
    monkeypatch.setenv("ANTHROPIC_BASE_URL", model.url)

    def command(script):
        agent = tmp_path / "claude"
        agent.write_text(f"#!{sys.executable} -u\nimport os, signal, sys, time\n{script}\n")
        agent.chmod(0o700)
        return [*CDBSH, "run", "--", str(agent)]

    return command


def test_it_serves_until_it_is_stopped(model):
    with subprocess.Popen([*CDBSH, "gateway", "--json", "--upstream", model.url, "--port", "0"], **PIPES) as server:
        url = json.loads(server.stdout.readline())["url"]
        status = send(url, anthropic(f"token = {SECRET}")).status
        server.terminate()
        assert (status, json.loads(server.stderr.read())["masked"], server.wait()) == (200, 1, 0)
    assert urlsplit(url).hostname == "127.0.0.1"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["gateway"], "--upstream"),
        (["gateway", "--upstream", "ftp://a.example"], "must be a URL"),
        (["gateway", "--upstream", "https://me:pw@a.example"], "no user name"),
        (["gateway", "--upstream", "https://a.example", "--port", "70000"], "65535"),
        (["run"], "name an agent"),
        (["run", "--", "ls"], "claude, codex, gemini"),
        (["run", "--", "./nowhere/claude"], "was not found"),
    ],
)
def test_wrong_usage(cdbsh, arguments, message):
    done = cdbsh(*arguments)
    assert done.returncode and message in done.error


def test_a_port_that_is_taken(cdbsh, model):
    assert "is taken" in cdbsh("gateway", "--upstream", model.url, "--port", model.server_port).error


@pytest.mark.parametrize("arguments", [["run", "--", "./claude"], ["gateway", "--upstream", "https://a.example"]])
def test_a_missing_extra_is_one_line(cdbsh, monkeypatch, arguments):
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    assert cdbsh(*arguments).error == "cdbsh: the gateway is an extra; in a clone, run `pip install '.[gateway]'`\n"


def test_the_agent_keeps_its_streams_arguments_and_exit_code(run, model):
    script = """
from urllib.request import urlopen
urlopen(os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages", sys.stdin.buffer.read()).read()
print(sys.argv[2:])
sys.exit(7)"""
    request = json.dumps(anthropic(f"token = {SECRET}"))
    done = subprocess.run([*run(script), "--help", "--json", "a b"], input=request, **PIPES)
    assert (done.returncode, done.stdout) == (7, "['--help', '--json', 'a b']\n")
    assert done.stderr.startswith("cdbsh: 1 credential masked, 0 results withheld; 1 request") and not model.saw(SECRET)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_reaches_the_agent_and_ends_both(run, number):
    script = "signal.signal(signal.SIGINT, signal.SIG_DFL); print('ready'); time.sleep(30)"
    with subprocess.Popen(run(script), start_new_session=True, **PIPES) as running:
        running.stdout.readline()
        running.send_signal(number)
        assert "nothing was screened" in running.stderr.read() and running.wait() == -number


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_on_a_terminal_ctrl_c_arrives_once_and_a_stop_stops_both(run):
    command = run("""
signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
print("ready", os.isatty(0), os.isatty(1))
signal.sigwait([signal.SIGINT])
signal.raise_signal(signal.SIGSTOP)
sys.exit(4 if signal.SIGINT in signal.sigpending() else 3)""")
    process, terminal = pty.fork()
    if not process:
        os.execv(command[0], command)
    with os.fdopen(terminal, "r+b", buffering=0) as screen:
        assert screen.readline().split() == [b"ready", b"True", b"True"]
        screen.write(b"\x03")
        assert os.WIFSTOPPED(os.waitpid(process, os.WUNTRACED)[1])
        os.kill(process, signal.SIGCONT)
        assert os.waitstatus_to_exitcode(os.waitpid(process, 0)[1]) == 3
