"""`cdbsh completion`: tab completion for bash and zsh."""

from collections.abc import Iterator
from typing import Annotated, NamedTuple

from cdbsh.cli.registry import COMMON_OPTIONS, PROGRAMS
from cdbsh.framework.declare import Param, Parameter, command
from cdbsh.render.blocks import Block, Code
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


@command('eval "$(cdbsh completion bash)"')
def completion(shell: Shell, kind: Annotated[str, Param("SHELL", "your shell", choices=("bash", "zsh"))]) -> Script:
    """Print a script that gives bash or zsh tab completion."""
    cases = "".join(
        f"    {program.name}) words='{' '.join(_words([*program.parameters, *COMMON_OPTIONS]))} --help' ;;\n"
        for program in PROGRAMS
    )
    programs = " ".join(program.name for program in PROGRAMS)
    script = _COMPLETION.replace("PROGRAMS", programs).replace("CASES\n", cases)
    return Script(_ZSH_PRELUDE + script if kind == "zsh" else script)


def _words(parameters: list[Parameter]) -> Iterator[str]:
    for parameter in parameters:
        if parameter.is_option:
            yield f"-{parameter.name}" if parameter.spec.short == parameter.name else parameter.spelling
        else:
            yield from parameter.spec.choices
