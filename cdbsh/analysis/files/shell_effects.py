"""Which files a shell command may change, judged from its words. A program that is not known may change any."""

import re
from collections.abc import Iterator
from itertools import pairwise

ANY_FILE = "*"


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_WRAPPERS = _words("! { } do elif else env exec if nohup sudo then time timeout until while xargs")
_READERS = _words(
    ": [ [[ ag awk basename cat cd chmod cmp column comm command cut date df diff dirname done du echo esac exit export"
    " false fd fi file find for grep head hexdump id jq kill less ls lsof md5sum mkdir mktemp nl od pgrep popd printenv"
    " printf ps pushd pwd read readlink realpath rg sed seq set sha256sum shasum sleep sort stat strings tail test tr"
    " tree true type uname uniq unset wait wc which whoami xxd dir get-childitem get-content select-object"
    " select-string"
)
_WRITERS_OF_ARGUMENTS = _words(
    "black clang-format cp gofmt gofumpt goimports install isort ln mv prettier rm rmdir shfmt tee touch"
    " truncate unlink"
)
_GIT_READERS = _words(
    "add blame branch cat-file check-ignore commit config describe diff diff-tree fetch for-each-ref grep log ls-files"
    " ls-remote ls-tree merge-base push reflog remote rev-list rev-parse shortlog show show-ref status tag worktree"
)
_CHECKING = _words("build clippy compile jest mypy pyright pytest test tests tsc typecheck vet vitest")
_REWRITING = _words("add fix fmt format gen generate install lint remove u update w write")

_TOKEN = r"""(?s)#[^\n]*|\d?>&[\d-]|&?>>?|[;&|()`\n]|(?:[^\s;&|()`>'"\\]++|\\.|'[^']*+'?|"(?:[^"\\]++|\\.)*+"?)++"""
_HEREDOC = r"""(?<!<)<<-? ?['"]?([A-Za-z_]\w*)"""


def names_changed(command: str) -> set[str]:
    """The last parts of the paths that it may change, files or folders, and ANY_FILE if there is no telling."""
    return {_last_part(target) for words in simple_commands(command) for target in _targets(words)}


def simple_commands(command: str) -> Iterator[list[str]]:
    """The words of each part of a command line, from its program on."""
    words: list[str] = []
    for token in [*re.findall(_TOKEN, _without_heredocs(command)), "\n"]:
        if token in ";&|()`\n":
            if words:
                yield words
            words = []
        elif not token.startswith(("#", "\\\n")) and (words or not _comes_before_program(token)):
            words.append(token.strip("'\""))


def _comes_before_program(word: str) -> bool:
    return word in _WRAPPERS or re.match(r"\w+=|-|\d+[sm]?$", word) is not None


def _without_heredocs(command: str) -> str:
    kept, closer = [], None
    for line in command.split("\n"):
        if closer is None:
            kept.append(line)
            closer = opener[1] if (opener := re.search(_HEREDOC, line)) else None
        elif line.strip() == closer:
            closer = None
    return "\n".join(kept)


def _targets(words: list[str]) -> Iterator[str]:
    yield from (target for word, target in pairwise(words) if word in (">", ">>", "&>", "&>>"))
    program, arguments = words[0].rpartition("/")[2].lower(), words[1:]
    operands = [word for word in arguments if not word.startswith("-")]
    if program in _WRITERS_OF_ARGUMENTS:
        yield from operands or [ANY_FILE]
    elif not _only_reads(program, arguments):
        # The first operand of sed is its script.
        yield from (program == "sed" and [word for word in operands if word][1:]) or [ANY_FILE]


def _only_reads(program: str, arguments: list[str]) -> bool:
    if program == "git":
        return next(iter(arguments[2:] if arguments[:1] in (["-C"], ["-c"]) else arguments), "") in _GIT_READERS
    if program == "gh":
        return not {"checkout", "merge", "sync"} & set(arguments[:2])
    if program in ("sed", "awk", "sort"):
        return not any(re.match(r"-[A-Za-z]?[io]|--in-place", word) for word in arguments)
    if program in ("find", "fd"):
        return not {"-delete", "-exec", "-execdir", "-x", "--exec"} & set(arguments)
    if program in _READERS:
        return True
    plain = [word for word in [program, *arguments] if " " not in word and "/" not in word]
    parts = {part for word in plain for part in re.split(r"[-:]", word)}
    return bool(parts & _CHECKING) and not parts & _REWRITING


def _last_part(path: str) -> str:
    name = path.replace("\\", "/").rstrip("/").rpartition("/")[2]
    return ANY_FILE if not name.strip(".") or re.search(r"[*?$[{]", name) else name
