"""The two ways to run a gateway: by itself, and for one run of an agent."""

import asyncio
import os
import shutil
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.request import getproxies

from cdbsh.core.errors import CdbshError, UsageError
from cdbsh.live.gateway.checkpoint import Checkpoint
from cdbsh.live.gateway.launching import claude, codex, gemini
from cdbsh.live.gateway.launching.child import run_to_its_end
from cdbsh.live.gateway.relay import STALL_SECONDS
from cdbsh.live.gateway.server import serving
from cdbsh.live.gateway.upstream import LOOPBACK, Upstream
from cdbsh.system import files

AGENTS = {"claude": claude.rerouting, "codex": codex.rerouting, "gemini": gemini.rerouting}


@contextmanager
def in_the_background(
    upstream: Upstream, checkpoint: Checkpoint, port: int = 0, stall_seconds: float = STALL_SECONDS
) -> Iterator[str]:
    """A gateway in a thread of its own, which leaves this one for signals. Gives its URL."""
    url: Future[str] = Future()
    stop: Future[None] = Future()

    async def serve() -> None:
        try:
            async with serving(upstream, checkpoint, port, stall_seconds) as address:
                url.set_result(address)
                await asyncio.wrap_future(stop)
        except Exception as error:
            if not url.done():
                url.set_exception(error)

    with ThreadPoolExecutor(max_workers=1) as thread:
        thread.submit(asyncio.run, serve())
        try:
            yield url.result()
        finally:
            stop.set_result(None)


def serve_until_stopped(upstream: Upstream, checkpoint: Checkpoint, port: int, announce: Callable[[str], None]) -> None:
    async def serve() -> None:
        stopped = asyncio.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            asyncio.get_running_loop().add_signal_handler(number, stopped.set)
        async with serving(upstream, checkpoint, port) as url:
            announce(url)
            await stopped.wait()

    asyncio.run(serve())


def run_agent(command: Sequence[str], upstream: Upstream | None, checkpoint: Checkpoint) -> int:
    """Gives the agent's exit code, or the negative of the signal that ended it."""
    name = Path(command[0]).stem
    if name not in AGENTS:
        raise UsageError(f"the agent must be {', '.join(AGENTS)}; for any other, give it the URL of `cdbsh gateway`")
    if (program := shutil.which(command[0])) is None:
        raise CdbshError(f"{command[0]} was not found; install it, or give its path")
    rerouting = AGENTS[name](command[1:])
    with files.scratch_folder() as folder, in_the_background(upstream or rerouting.usual(), checkpoint) as url:
        launch = rerouting.through(url, folder)
        return run_to_its_end([program, *launch.arguments], os.environ | launch.variables | _past_any_proxy())


def _past_any_proxy() -> dict[str, str]:
    """Or else the agent would send its unscreened requests to the proxy, and ask that for our address."""
    proxies = getproxies()
    exempt = proxies.pop("no", "")
    if not proxies or exempt == "*":
        return {}
    return dict.fromkeys(("NO_PROXY", "no_proxy"), f"{exempt},{LOOPBACK}".lstrip(","))
