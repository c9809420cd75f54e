"""The delay that the gateway adds to a first byte: `python -m tests.benchmarks.gateway FOLDER [HEADROOM]`.

HEADROOM is the program of the `headroom-ai` package, to be measured on the same replay. Everything runs in
namespaces where only loopback exists.
"""

import json
import os
import socket
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from urllib.parse import urlsplit

from tests.agents import isolation
from tests.agents.model.server import MockModel
from tests.benchmarks.common import images, print_table
from tests.live.gateway.conversing import MESSAGES, SECRET, anthropic
from tests.tools.scratch import scratch_home

SESSIONS = 5
TURNS = 60
LARGE_BYTES = 1_000_000
ROUNDS = 200
RESULT_CHARACTERS = 30_000  # at which Claude Code cuts a result
PAUSE_SECONDS = 0.02  # an agent takes longer than this over a tool
HEADROOM_PORT = 8787


class QuickModel(MockModel):
    """Gives its first answer to every request, so that parsing them is no part of the time."""

    first = None

    def answer(self, request):
        if not request.api:
            return super().answer(request)
        self.first = self.first or super().answer(request)
        return self.first


class Client:
    def __init__(self, url, process=None):
        self.process = process
        self.url = url
        self.connection = HTTPConnection(urlsplit(url).netloc, timeout=120)

    def processor_time(self):
        """Of the proxy, so far, in milliseconds. Unlike a delay, it hardly depends on what else the machine does."""
        user, system = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
        return (int(user) + int(system)) * 1000 / os.sysconf("SC_CLK_TCK")

    def first_byte(self, body, session):
        """In milliseconds."""
        headers = {"content-type": "application/json", "x-api-key": "none", "x-claude-code-session-id": session}
        time.sleep(PAUSE_SECONDS)
        start = time.perf_counter()
        self.connection.request("POST", MESSAGES, body, headers | {"anthropic-version": "2023-06-01"})
        response = self.connection.getresponse()
        response.read(1)
        taken = time.perf_counter() - start
        assert response.status == 200 and b"message_stop" in response.read(), self.url
        return taken * 1000


@contextmanager
def started(*command, **options):
    with subprocess.Popen(list(map(str, command)), stderr=subprocess.DEVNULL, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def our_gateway(upstream):
    command = sys.executable, "-m", "cdbsh", "gateway", "--json", "--port", 0, "--upstream", upstream
    with started(*command, stdout=subprocess.PIPE) as process:
        yield Client(json.loads(process.stdout.readline())["url"], process)


@contextmanager
def headroom(program, upstream):
    options = "--no-telemetry", "--no-subscription-tracking", "--no-rate-limit", "--no-cache"
    command = program, "proxy", "--port", HEADROOM_PORT, "--anthropic-api-url", upstream, *options
    with started(*command, stdout=subprocess.DEVNULL, env=os.environ | {"HF_HUB_OFFLINE": "1"}) as process:
        while process.poll() is None and not is_listening(HEADROOM_PORT):
            time.sleep(0.2)
        yield Client(f"http://127.0.0.1:{HEADROOM_PORT}", process)


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def request(results):
    """With a cache mark on the last block, as Claude Code sends it."""
    body = anthropic(*results, max_tokens=99)
    body["messages"][-1]["content"][0]["cache_control"] = {"type": "ephemeral"}
    return json.dumps(body).encode()


def measured(work, direct, proxies, requests):
    """A row for each proxy, of what it added to each request. They take turns."""
    before = {name: proxy.processor_time() for name, proxy in proxies.items()}
    delays = {name: [] for name in proxies}
    for body, session in requests:
        plain = direct.first_byte(body, session)
        for name, proxy in proxies.items():
            delays[name].append(proxy.first_byte(body, session) - plain)
    for name, some in delays.items():
        spent = (proxies[name].processor_time() - before[name]) / len(some)
        tenths = statistics.quantiles(some, n=10)
        figures = tenths[0], statistics.median(some), tenths[-1], spent
        yield work, name, len(some), *(f"{figure:.1f}" for figure in figures)


def replay(sessions):
    for number, results in enumerate(sessions):
        yield from ((request(results[:turn]), f"replay-{number}") for turn in range(1, TURNS + 1))


def large(work, direct, gateway, results):
    """A history that was seen, and one short new result in each request."""
    history = next(results[:count] for count in range(1, len(results)) if len(request(results[:count])) >= LARGE_BYTES)
    gateway.first_byte(request(history), work)
    requests = ((request([*history, f"{number} tests passed"]), work) for number in range(ROUNDS))
    return measured(f"{work}, {len(history)} results", direct, {"cdbsh": gateway}, requests)


def results_of(image):
    results = (page for page in image.pages if page.kind == "result")
    return [body.decode(errors="replace")[:RESULT_CHARACTERS] for _, body in image.admitted(results)]


def main(folder, program=None):
    sessions = [results for results in map(results_of, images(Path(folder))) if len(results) >= TURNS][:SESSIONS]
    pooled = [text for results in sessions for text in results]
    with scratch_home(), QuickModel() as model, ExitStack() as stack:
        direct, proxies = Client(model.url), {"cdbsh": stack.enter_context(our_gateway(model.url))}
        table = list(large("1 MB", direct, proxies["cdbsh"], pooled))
        table += large("1 MB with a mask", direct, proxies["cdbsh"], [f"token = {SECRET}", *pooled])
        if program:
            proxies["Headroom"] = stack.enter_context(headroom(program, model.url))
            proxies["Headroom"].first_byte(request(["warming up"]), "warm")
        table += measured("Replay", direct, proxies, replay(sessions))
    print_table(
        ["Work", "Through", "Requests", "10th percentile", "Median ms", "90th percentile", "Processor ms"], table
    )
    print(f"Load average: {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    if not isolation.is_isolated():
        sys.exit(isolation.run_isolated("-m", "tests.benchmarks.gateway", *sys.argv[1:]))
    isolation.furnish()
    main(*sys.argv[1:])
