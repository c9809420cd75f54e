"""Which files a program may change, judged from its words. One that is not known may change any."""

import re
from collections.abc import Iterator
from itertools import pairwise

from cdbsh.analysis.shell.labels import LOOKERS
from cdbsh.analysis.shell.values import Invocation, names

ANY_FILE = "*"

_READERS = LOOKERS | names(
    ": [ [[ break cd chmod cmp comm command continue diff echo exit export false hexdump hostname id kill lsof md5sum"
    " mkdir mktemp od pgrep popd printenv printf ps pushd pwd read return seq set sha256sum shasum sleep strings test"
    " true uname unset wait whoami xxd dir set-location test-path write-host write-output"
)
_WRITERS_OF_OPERANDS = names(
    "autopep8 black clang-format gofmt gofumpt goimports isort mv prettier rm rmdir shfmt tee touch truncate unlink"
)
_COPIERS = names("cp install ln")
_DATABASE_CLIENTS = names("mariadb mysql psql redis-cli")  # what they change is on a server
_CHECKERS = names("flake8 jest mocha mypy phpunit pylint pyright pytest rspec shellcheck tsc unittest vitest")
_TASK_RUNNERS = names("bun cargo deno dotnet go gradle gradlew just make mise mix mvn npm pnpm rake swift task yarn")
_CHECKING_TASKS = names("build clippy compile test tests typecheck vet") | _CHECKERS
_REWRITING = names("add fix fmt format gen generate install lint remove u update w write")
_READING_SUBCOMMANDS = {
    "git": names(
        "add blame branch cat-file check-ignore commit config describe diff diff-tree fetch for-each-ref grep log"
        " ls-files ls-remote ls-tree merge-base push reflog remote rev-list rev-parse shortlog show show-ref status tag"
        " worktree"
    ),
    "go": names("doc env list version"),
    "docker": names("images info inspect logs ps version"),
    "kubectl": names("describe get logs top version"),
    "tmux": names("capture-pane display-message has-session list-panes list-sessions list-windows ls"),
    **dict.fromkeys(("npm", "pnpm"), names("info list ls outdated root view why")),
    **dict.fromkeys(("pip", "pip3"), names("freeze list show")),
}
# A client's options and commands that write a file here, or run a script that might.
_LOCAL_OUTPUT = r"(?im)^(?:-[foL]|--(?:file|log-file|output|rdb|tee))|\\|\b(?:outfile|dumpfile|source|system|tee)\b"
_WRITING_SCRIPTS = {"sed": r"(?:^|[\d$/;{}]) ?[gIp]{0,3}[wW] \S", "awk": r'> ?"|\bsystem ?\('}
_IN_PLACE = r"-[A-Za-z]?i|--in-place"
_SED_SCRIPTS = ("-e", "-f", "--expression", "--file")
GIT_VALUED = ("-C", "-c")


def names_changed(invocation: Invocation) -> set[str]:
    """The last parts of the paths that it may change, files or folders, and ANY_FILE if there is no telling."""
    return {_last_part(target) for target in (*invocation.written, *_targets(invocation))}


def edited_in_place(invocation: Invocation) -> list[str] | None:
    """The files that `sed -i` rewrites; empty if it does not name them. None for any other command."""
    if invocation.program != "sed" or not any(re.match(_IN_PLACE, word) for word in invocation.arguments):
        return None
    # On a Mac, -i is followed by the ending of the backup's name, which is mostly empty.
    backups = [word for option, word in pairwise(invocation.arguments) if option == "-i" and word[:1] in ("", ".")]
    words = [word for word in invocation.operands_without(_SED_SCRIPTS) if word not in backups]
    files = words if invocation.values_of(*_SED_SCRIPTS) else words[1:]
    return [] if "xargs" in invocation.wrappers else files


def _targets(invocation: Invocation) -> Iterator[str]:
    program, operands = invocation.program, invocation.operands
    if program in _WRITERS_OF_OPERANDS or program in _COPIERS:
        if not operands or "xargs" in invocation.wrappers:
            yield ANY_FILE
        yield from operands
    elif (files := edited_in_place(invocation)) is not None:
        yield from files or [ANY_FILE]
    elif program == "git" and operands[:1] in (["mv"], ["rm"]):
        yield from operands[1:] or [ANY_FILE]
    elif program == "sort" and (outputs := invocation.values_of("-o", "--output")):
        yield from outputs
    elif program == "curl":
        yield from invocation.values_of("-o", "--output") or ([ANY_FILE] if invocation.has("-o", "-O") else [])
    elif not _only_reads(invocation):
        yield ANY_FILE


def _only_reads(invocation: Invocation) -> bool:
    program = invocation.program
    operands = invocation.operands_without(GIT_VALUED)
    if not program or invocation.arguments in (("--version",), ("--help",)):
        return True
    if operands and operands[0] in _READING_SUBCOMMANDS.get(program, ()):
        return True
    if program == "git":
        starts_branch = operands[:1] in (["checkout"], ["switch"]) and invocation.arguments[1:2] in (("-b",), ("-c",))
        return starts_branch and len(invocation.arguments) == 3
    if program == "gh":
        return not {"checkout", "clone", "download", "merge", "sync"} & set(operands[:2])
    if program in _DATABASE_CLIENTS:
        return not re.search(_LOCAL_OUTPUT, "\n".join((*invocation.arguments, invocation.stdin or "")))
    if program in _WRITING_SCRIPTS and any(re.search(_WRITING_SCRIPTS[program], word) for word in invocation.arguments):
        return False
    if program in ("awk", "sort"):
        return not invocation.has("-i", "-o")
    if program in ("find", "fd"):
        return not {"-delete", "-exec", "-execdir", "-x", "--exec"} & set(invocation.arguments)
    return program in _READERS or _only_checks(invocation)


def _only_checks(invocation: Invocation) -> bool:
    """Whether it runs tests or a build, and was not asked to rewrite anything."""
    plain = (word for word in invocation.arguments if " " not in word and "/" not in word)
    if any(part in _REWRITING for word in plain for part in re.split(r"[-:]", word)):
        return False
    task = next((word for word in invocation.operands if word != "run"), "")
    is_checking_task = invocation.program in _TASK_RUNNERS and not _CHECKING_TASKS.isdisjoint(re.split(r"[-:]", task))
    return is_checking_task or invocation.program in _CHECKERS


def _last_part(path: str) -> str:
    name = path.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return ANY_FILE if not name.strip(".") or re.search(r"[*?$[{`~]", name) else name
