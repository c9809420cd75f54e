"""`cdbsh uninstall`: taking an agent's hooks out."""

from cdbsh.cli.programs.live.install import HookedAgent
from cdbsh.framework.declare import command
from cdbsh.live.hooks import settings
from cdbsh.live.hooks.dialect import dialect_of
from cdbsh.render.answers import Notice
from cdbsh.shell.dispatch import Shell


@command("cdbsh uninstall claude")
def uninstall(shell: Shell, agent: HookedAgent) -> Notice:
    """Take out what `install` put in, and nothing else. The library stays."""
    file = dialect_of(agent).settings_file()
    return Notice(f"The hooks are out of {file}." if settings.uninstall(agent) else f"{file} has no hooks of cdbsh's.")
