"""`cdbsh run`: an agent behind a gateway of its own."""

from collections.abc import Sequence
from typing import Annotated

from cdbsh.cli.programs.live.serving import WireBudget, need_the_extra, report_closing
from cdbsh.core.errors import UsageError
from cdbsh.framework.declare import Param, command
from cdbsh.shell.dispatch import Shell

SIGNALLED = 128  # a shell adds this to a signal's number


@command("cdbsh run -- claude --continue")
def run(
    shell: Shell,
    agent: Annotated[
        Sequence[str], Param("AGENT", "after --: claude, codex or gemini, and its arguments", repeat=True)
    ] = (),
    *,
    budget: WireBudget = None,
    upstream: Annotated[str | None, Param("URL", "the API; by default the one that the agent would use")] = None,
) -> None:
    """Run an agent behind a gateway of its own.

    The agent keeps its terminal, its signals and its exit code, and none of its settings is changed. The last line,
    on stderr, says what was masked and what the run cost.
    """
    if not agent:
        raise UsageError("name an agent, as in `cdbsh run -- claude`")
    need_the_extra()
    from cdbsh.live.gateway.checkpoint import Checkpoint
    from cdbsh.live.gateway.launching.child import end_by
    from cdbsh.live.gateway.running import run_agent
    from cdbsh.live.gateway.upstream import only

    checkpoint = Checkpoint(shell.gate, budget)
    code = run_agent(agent, None if upstream is None else only(upstream, "--upstream"), checkpoint)
    report_closing(shell, checkpoint.metrics.summary)
    if code < 0:
        end_by(-code)
    shell.exit_code = SIGNALLED - code if code < 0 else code
