"""Reading PowerShell, by simple rules: words, quotes, pipes and redirections. Blocks are read as if they ran."""

import re

from cdbsh.analysis.shell.places import moved_to
from cdbsh.analysis.shell.values import CommandLine, Invocation, Redirect, names, program_name

_VERBS = (
    "add|clear|convertfrom|convertto|copy|expand|foreach|format|get|import|invoke|join|measure|move|new|out|pop|push"
    "|remove|rename|resolve|select|set|sort|split|start|stop|tee|test|where|write"
)
_TOKEN = r"""(?sx)
      (?P<comment> \#[^\n]* | `\r?\n )
    | @(?P<quote>['"])\r?\n (?P<here>.*?) (?: \r?\n(?P=quote)@ | \Z )
    | (?P<redirect> [\d*]?>&\d | [\d*]?>>? )
    | (?P<joint> && | \|\| | [;|(){}\n] )
    | (?P<word> (?: [^\s;|(){}>'"`&]++ | `[^\r\n] | '[^']*+'? | "(?:[^"`]++|`.)*+"? )++ )
"""
_KEYWORDS = names("if elseif else foreach for while do try catch finally switch return function param")


def is_cmdlet(word: str) -> bool:
    return re.fullmatch(rf"(?:{_VERBS})-[a-z]+", word, re.IGNORECASE) is not None and not word.islower()


def read_powershell(command: str) -> CommandLine:
    found: list[Invocation] = []
    words: list[str] = []
    redirects: list[Redirect] = []
    folder, joint, operator, stdin = ".", "", "", None
    for token in re.finditer(_TOKEN, command + "\n"):
        if token["here"] is not None and not words:
            stdin = token["here"] + "\n"
        elif token["here"] is not None:
            words.append(token["here"])
        elif token["redirect"]:
            operator = "" if "&" in token[0] else token[0]
        elif token["word"] and operator:
            redirects.append(Redirect(operator, _unquoted(token[0])))
            operator = ""
        elif token["word"] and (words or token[0][0] not in "'\"" or _is_called(command, token.start())):
            words.append(_unquoted(token[0]))
        elif token["joint"]:
            if invocation := _invocation(words):
                found.append(invocation._replace(redirects=tuple(redirects), stdin=stdin, folder=folder, joint=joint))
                folder, stdin = moved_to(invocation, folder), None
            words, redirects, joint = [], [], token[0] if token[0] in ("&&", "||", "|") else ""
    return CommandLine(tuple(found), is_whole=False)


def _is_called(command: str, start: int) -> bool:
    """A quoted word is a program only behind the call operator."""
    return command.endswith("& ", 0, start) and not command.endswith("&& ", 0, start)


def _invocation(words: list[str]) -> Invocation | None:
    if len(words) > 2 and words[1] in ("=", "+="):
        words = words[2:]
    if not words or words[0].lower() in _KEYWORDS or not re.match(r"[A-Za-z/]|\.\.?[/\\]|\.\w+[/\\]", words[0]):
        return None
    return Invocation(program=program_name(words[0]), arguments=tuple(words[1:]), path=words[0])


def _unquoted(word: str) -> str:
    return re.sub(r"""(?s)'([^']*)'|"((?:[^"`]|`.)*)\"""", lambda match: match[1] or match[2] or "", word)
