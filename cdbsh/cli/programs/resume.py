"""`cdbsh resume`: going on with a session in its agent."""

import sys

from cdbsh.cli.params import Target
from cdbsh.framework.declare import command
from cdbsh.render.answers import Notice
from cdbsh.render.output import is_terminal
from cdbsh.shell.commands.resume import LastPage, Resumption, prepared, start_agent
from cdbsh.shell.dispatch import Shell


@command("cdbsh resume last --at 12")
def resume(shell: Shell, target: Target, *, at: LastPage = None) -> Resumption | Notice:
    """Go on with a session in its agent, or with a new one that ends at a page.

    A transcript that Claude Code or Codex has deleted is put back first. A new session passes the gate, and never
    parts a call from its result. The original is not changed, and nor are the project's files: those that changed after
    the page are listed. With --json, without a terminal, or for another agent, the command is printed and not run.
    """
    shell.attach(target)
    resumption = prepared(shell, at)
    if not (shell.output.is_for_a_person and is_terminal(sys.stdin)) or resumption.state == "unknown":
        return resumption
    shell.exit_code = start_agent(shell, resumption)
    return Notice()
