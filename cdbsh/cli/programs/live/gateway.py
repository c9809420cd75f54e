"""`cdbsh gateway`: the gate between an agent and its model's API."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.cli.programs.live.serving import WireBudget, need_the_extra, report_closing
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import natural
from cdbsh.render.blocks import Block, dim
from cdbsh.shell.dispatch import Shell

USUAL_PORT = 8642
HIGHEST_PORT = 65535


class Listening(NamedTuple):
    url: str

    def show(self) -> Iterator[Block]:
        yield f"Listening at {self.url}"
        yield dim("Give that to the agent as its base URL. Metrics are at /metrics. Ctrl-C stops it.")


def _port(text: str) -> int:
    if natural(text) > HIGHEST_PORT:
        raise ValueError(f"a port, up to {HIGHEST_PORT}")
    return int(text)


@command("cdbsh gateway --upstream https://api.anthropic.com")
def gateway(
    shell: Shell,
    *,
    upstream: Annotated[str, Param("URL", "the API; each request's path is added to it")],
    port: Annotated[int, Param("N", "the port on loopback; 0 picks a free one", parse=_port)] = USUAL_PORT,
    budget: WireBudget = None,
) -> None:
    """Stand between any agent and its model's API, and screen what is sent.

    It speaks Anthropic Messages, OpenAI Responses and Chat, and Gemini. Credentials are masked and planted
    instructions withheld before they are first sent, and in the same way ever after. All else passes byte for byte.
    """
    need_the_extra()
    from cdbsh.live.gateway.checkpoint import Checkpoint
    from cdbsh.live.gateway.running import serve_until_stopped
    from cdbsh.live.gateway.upstream import only

    address, checkpoint = only(upstream, "--upstream"), Checkpoint(shell.gate, budget)
    serve_until_stopped(address, checkpoint, port, announce=lambda url: shell.output.report(Listening(url)))
    report_closing(shell, checkpoint.metrics.summary)
