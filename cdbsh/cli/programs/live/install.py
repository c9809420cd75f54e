"""`cdbsh install`: putting the gate in front of an agent."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.core.errors import UsageError
from cdbsh.core.pages import HEAVY_BYTES
from cdbsh.framework.declare import Param, command
from cdbsh.framework.params import positive
from cdbsh.gates.chain import BUILT_IN
from cdbsh.live.hooks import settings
from cdbsh.live.hooks.dialect import AGENTS, Coverage, dialect_of
from cdbsh.live.hooks.entry import Hook
from cdbsh.live.hooks.self_test import self_test
from cdbsh.render.blocks import Block, hint
from cdbsh.shell.dispatch import Shell

HookedAgent = Annotated[str, Param("AGENT", "claude, codex or gemini", choices=AGENTS)]


class Installed(NamedTuple):
    agent: str
    settings: str
    changed: bool
    coverage: list[Coverage]

    def show(self) -> Iterator[Block]:
        dialect = dialect_of(self.agent)
        yield f"The hooks for {dialect.title} are {'now' if self.changed else 'already'} in {self.settings}."
        yield "Self-test passed: a fake credential was masked, and the rest got through."
        headings = {"hooks": "Covered:", "gateway": f"Only the gateway covers these (cdbsh run -- {self.agent}):"}
        for by, heading in headings.items():
            yield ""
            yield heading
            for one in self.coverage:
                if one.by == by:
                    yield f"  {one.path} ({one.remark})" if one.remark else f"  {one.path}"
        yield ""
        yield hint(dialect.next_step)


@command("cdbsh install claude")
def install(
    shell: Shell,
    agent: HookedAgent,
    *,
    page_out: Annotated[
        int | None, Param("BYTES", "page out longer results, except file reads; off by default", parse=positive)
    ] = None,
) -> Installed:
    """Set up an agent's hooks, so that results pass the gate before its model sees them.

    Your other settings stay, and a file that cannot be parsed is left untouched. Run it again to change the options.
    It ends with a self-test on a fake credential, and says what only the gateway covers.
    """
    if page_out is not None and page_out < HEAVY_BYTES:
        raise UsageError(f"--page-out is at least {HEAVY_BYTES}, since what stands in for a result takes room too")
    gates = tuple(name for name in shell.gate.names if name != BUILT_IN)
    changed = settings.install(Hook(agent=agent, gates=gates, page_out=page_out))
    dialect = dialect_of(agent)
    self_test(dialect)
    return Installed(
        agent=agent, settings=str(dialect.settings_file()), changed=changed, coverage=list(dialect.coverage)
    )
