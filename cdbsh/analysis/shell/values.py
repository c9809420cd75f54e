"""What a command line is read into."""

from collections.abc import Collection
from typing import Literal, NamedTuple, get_args

Risk = Literal[
    "delete",
    "discard",
    "force-push",
    "skip-checks",
    "commit",
    "push",
    "publish",
    "install",
    "privilege",
    "send",
    "remote-code",
    "outside-write",
]
RISKS: tuple[Risk, ...] = get_args(Risk)


class Redirect(NamedTuple):
    operator: str  # as written, with its descriptor: ">", ">>", "2>", "&>", "<"
    target: str

    @property
    def writes_file(self) -> bool:
        is_device = self.target.startswith("/dev/") or self.target.lower() in ("$null", "nul")
        return ">" in self.operator and not self.operator.endswith(("&", "&-")) and not is_device


class Invocation(NamedTuple):
    """One program with its arguments.

    Quotes are gone from its words. A variable that the line itself set is filled in; any other expansion stays as
    it was written, such as `$HOME/x` or `$(pwd)`.
    """

    program: str  # in lower case, without its folder or `.exe`. Empty for a bare redirection
    arguments: tuple[str, ...] = ()
    path: str = ""  # the program as it was written
    redirects: tuple[Redirect, ...] = ()
    stdin: str | None = None  # the text of its here-document or here-string
    stdin_expands: bool = False  # the shell would change that text first
    folder: str = "."  # after every `cd` so far: absolute, or relative to where the line began
    wrappers: tuple[str, ...] = ()  # what it was found behind, outermost first: "sudo", "uv run", "xargs", "bash"
    variables: tuple[str, ...] = ()  # `NAME=value`, set for it alone
    joint: str = ""  # what ties it to the one before: "&&", "||", "|", or nothing
    conditional: bool = False  # in an `if`, a loop, a `case` or a function, so it may have run any number of times
    hides_exit: bool = False  # in the background, after a `!`, or in a group whose output is piped
    feeds: int | None = None  # in `$(...)` or `<(...)`: the index of the invocation that gets its output
    machine: str = ""  # the host or container on which it runs, if that is another

    @property
    def operands(self) -> list[str]:
        """The arguments that are no options. An option's separate value is among them."""
        return self.operands_without(())

    def operands_without(self, valued: Collection[str]) -> list[str]:
        """Likewise, but without the values of these options."""
        found: list[str] = []
        words = iter(self.arguments)
        for word in words:
            if word == "--":
                found += words
            elif word in valued:
                next(words, None)
            elif word == "-" or not word.startswith("-"):
                found.append(word)
        return found

    def has(self, *options: str) -> bool:
        """Whether one of these was given. `-f` is also found in `-rf`, and `--force` in `--force=yes`."""
        for word in self.arguments:
            if word == "--":
                break
            if word.partition("=")[0] in options:
                return True
            is_cluster = word.startswith("-") and word[1:].isalpha()
            if is_cluster and any(f"-{letter}" in options for letter in word[1:]):
                return True
        return False

    def values_of(self, *options: str) -> list[str]:
        """What these options were given, as `-o x`, `-ox` or `--out=x`."""
        found = []
        for word, following in zip(self.arguments, (*self.arguments[1:], ""), strict=False):
            name, equals, value = word.partition("=")
            if word in options:
                found.append(following)
            elif equals and name in options:
                found.append(value)
            elif word[:2] in options:
                found.append(word[2:])
        return found

    @property
    def written(self) -> list[str]:
        """The files that its redirections write."""
        return [redirect.target for redirect in self.redirects if redirect.writes_file]

    @property
    def text(self) -> str:
        """For a person to read, and never for a shell."""
        return " ".join((self.program, *map(_shown, self.arguments)))


class CommandLine(NamedTuple):
    invocations: tuple[Invocation, ...]  # in the order in which they start
    is_whole: bool  # every part was understood


class Consequence(NamedTuple):
    risk: Risk
    is_grave: bool = False  # hard to undo
    targets: tuple[str, ...] = ()  # the paths or places that it bears on


def _shown(word: str) -> str:
    first, *rest = word.strip().split("\n", 1)
    shown = f"{first}…" if rest else word
    return f'"{shown}"' if not shown or any(mark in shown for mark in " |;&") else shown


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


def program_name(path: str) -> str:
    name = path.replace("\\", "/").rpartition("/")[2].lower()
    return name.removesuffix(".exe").removesuffix(".cmd").removesuffix(".bat")
