"""Set cdbsh up."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, NamedTuple

from cdbsh.commands._declare import Param, Parameter, command
from cdbsh.commands._params import file_name
from cdbsh.core.errors import CdbshError
from cdbsh.core.text import counted
from cdbsh.core.view import Block, Code, Said
from cdbsh.programs._registry import COMMON_OPTIONS, PROGRAMS
from cdbsh.shell import scripts
from cdbsh.shell.dispatch import Shell

_ZSH_PRELUDE = (
    "(( $+functions[compdef] )) || { autoload -Uz compinit && compinit; }\nautoload -Uz bashcompinit && bashcompinit\n"
)
_COMPLETION = """_cdbsh() {
  local word=${COMP_WORDS[COMP_CWORD]} words=
  case ${COMP_WORDS[1]} in
CASES
  esac
  if [[ $COMP_CWORD == 1 ]]; then
    words='PROGRAMS --help --version'
  elif [[ $word != -* && ${COMP_WORDS[1]} != completion ]]; then
    words=
  fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}
complete -o default -F _cdbsh cdbsh
"""


class Script(NamedTuple):
    script: str

    def show(self) -> list[Block]:
        return [Code(self.script, "bash")]


@command("cdbsh allow")
def allow(
    shell: Shell,
    file: Annotated[Path, Param("FILE", "an rc file; by default ./.cdbrc", file_name, completes="file")] = Path(
        scripts.RC_NAME
    ),
) -> Said:
    """Approve a .cdbrc as it is now, by path and content."""
    content = file.read_bytes()
    commands = list(scripts.statements(scripts.lines_of(content, file)))
    scripts.approve(file, content)
    return Said(f"Approved {file.absolute()}, with {counted(len(commands), 'command')}, until it changes.")


@command("cdbsh mcp")
def mcp(shell: Shell) -> None:
    """Serve the library to an agent, over MCP on stdio.

    It offers only the commands that read, and runs no rc file.
    """
    try:
        from cdbsh.mcp import serve
    except ImportError:
        raise CdbshError("the MCP server is an extra; in a clone, run `pip install '.[mcp]'`") from None
    serve(shell)


@command('eval "$(cdbsh completion bash)"')
def completion(shell: Shell, kind: Annotated[str, Param("SHELL", "your shell", completes=("bash", "zsh"))]) -> Script:
    """Print a script that gives bash or zsh tab completion."""
    cases = "".join(
        f"    {program.name}) words='{' '.join(_words([*program.parameters, *COMMON_OPTIONS]))} --help' ;;\n"
        for program in PROGRAMS
    )
    programs = " ".join(program.name for program in PROGRAMS)
    return Script(_ZSH_PRELUDE * (kind == "zsh") + _COMPLETION.replace("PROGRAMS", programs).replace("CASES\n", cases))


def _words(parameters: list[Parameter]) -> Iterator[str]:
    for parameter in parameters:
        if parameter.is_option:
            yield f"-{parameter.name}" if parameter.spec.short == parameter.name else parameter.spelling
        elif isinstance(parameter.spec.completes, tuple):
            yield from parameter.spec.completes
