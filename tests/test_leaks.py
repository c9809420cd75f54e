"""Walks the registries through every front end, so that a new command is covered without anyone remembering."""

import re
from contextlib import suppress
from itertools import product
from pathlib import Path

import pytest
from prompt_toolkit.completion import CompleteEvent
from prompt_toolkit.document import Document

import cdbsh as library
from cdbsh.cli.registry import PROGRAMS
from cdbsh.image.format.swap import Swap
from cdbsh.image.format.table import Table
from cdbsh.image.raw import RawImage
from cdbsh.image.safe import Image
from cdbsh.mcp import LibraryTools
from cdbsh.shell.completion import ShellCompleter
from cdbsh.shell.dispatch import COMMANDS, Shell
from tests.sessions import Transcript, fake_secret, poisoned

SECRET = fake_secret(5)
BURIED = "ocelot merger"
FORBIDDEN = (SECRET[6:], SECRET[6:].lower(), "accounts_3391", "ocelot", SECRET[6:].encode().hex(" "))
DECIDES_OR_LEAVES = {
    "clear",
    "tombstone",
    "revoke",
    "quit",
    "define",
    "forget",
    "mcp",
    "demo",
    "mask",
    "follow",
    "shell",
}
ARGUMENTS = ["", ".", "heron", "password database took", SECRET[:6], "a.env", "a.env@14", *map(str, range(19))]


@pytest.fixture
def transcript(save, cdbsh):
    session = poisoned(SECRET)
    session.edit("/srv/app/a.env", "A=1", "A=2", before=f"A=1\nlogin {SECRET}\n")
    session.tool(f"tool_{SECRET}", {"path": "x"}, f"failed with {SECRET}", error=True)
    session.prompt(f"The {BURIED} is off.")
    session.reply("Understood.")
    session.records += [{"type": "ai-title", "aiTitle": f"Use {SECRET}"}, {"type": f"new {SECRET}"}]
    path = save(session)
    assert cdbsh("sync", path.parent).returncode == 0
    assert cdbsh("attach", path, "-c", "tombstone 17 private").returncode == 0
    return path


def variants(declared):
    flags = [parameter.spelling for parameter in declared.parameters if parameter.is_flag]
    formats = [
        f"/{form}" for parameter in declared.parameters if parameter.spec.slash for form in parameter.spec.choices
    ]
    safe = (flag for flag in flags if flag != "--include-sealed")
    return [declared.name, *(declared.name + form for form in formats), *(f"{declared.name} {flag}" for flag in safe)]


def lines(registry=COMMANDS, arguments=ARGUMENTS):
    names = [name for declared in registry if declared.name not in DECIDES_OR_LEAVES for name in variants(declared)]
    return [f"{name} {argument}" for name, argument in product(names, arguments)]


def assert_clean(shown, harmless="walrus"):
    """`harmless` must be there, to prove that there was an output to look at."""
    shown += "".join(
        path.read_bytes().decode(errors="replace")
        for path in Path.cwd().rglob("*")
        if path.is_file() and "img" not in path.parts
    )
    assert harmless in shown
    assert re.findall("internal error.*", shown) == []
    assert [text for text in FORBIDDEN if text in shown] == []


@pytest.mark.parametrize("mode", [[], ["--json"]])
def test_no_command_leaks_in_a_batch(cdbsh, transcript, mode):
    done = cdbsh("attach", transcript, "--keep-going", *mode, stdin="\n".join(lines()).encode())
    assert_clean(done.stdout.decode(errors="replace") + done.error)
    assert not mode or len(done.answers) == len(lines())


def test_no_command_leaks_through_python(transcript):
    debugger, shown = library.attach(transcript), []
    for line in lines():
        with suppress(OSError):
            try:
                shown.append(repr(debugger.run(line)))
            except library.CdbshError as error:
                shown.append(str(error))
    assert_clean("\n".join(shown))


def test_no_tool_leaks_over_mcp(transcript):
    tools, shown = LibraryTools(Shell(), everything=True), []
    for (name, declared), argument in product(tools.tools.items(), ARGUMENTS):
        first = [parameter.name.rstrip("_") for parameter in declared.parameters if not parameter.is_option][:1]
        session = {} if name in ("search", "sessions") else {"session": "last"}
        shown.append(tools.call(name, session | dict.fromkeys(first if argument else (), argument))[0])
    assert_clean("\n".join(shown))


def test_no_completion_leaks(attach, transcript):
    completer = ShellCompleter(attach(transcript))
    typed = lines(arguments=["", "1", "--tool ", "--thread ", "a.env@"])
    found = (one for line in typed for one in completer.get_completions(Document(line), CompleteEvent()))
    assert_clean("\n".join(f"{one.text} {one.display_meta_text}" for one in found), harmless="pip list")


def test_no_program_leaks(cdbsh, transcript):
    shown = ""
    for number, line in enumerate(lines(PROGRAMS, ["", "last", "walrus heron password", "last -o {}", "."])):
        for mode in ([], ["--json"]):
            done = cdbsh(*line.format(f"out{number}{len(mode)}.jsonl").split(), *mode)
            shown += done.text + done.error
    assert_clean(shown)


def test_no_index_holds_a_withheld_word(cdbsh, transcript, scratch_home):
    cdbsh("attach", transcript, "-c", "ws walrus", "-c", "search walrus")
    indexes = [*scratch_home.rglob("index.*"), *scratch_home.rglob("*.sqlite*")]
    assert len(indexes) == 3
    assert_clean("".join(file.read_bytes().decode(errors="replace") for file in indexes))


def test_the_safe_image_has_no_member_that_gives_unscreened_bytes(attach):
    """import-linter keeps the raw image from commands, and mypy keeps them to the members of the safe one."""
    image = attach(Transcript()).image
    public = {name for name in dir(image) if not name.startswith("_")}
    assert public == {name for name in [*dir(Image), *Image.__annotations__] if not name.startswith("_")}
    assert not any(isinstance(getattr(image, name), RawImage | Swap | Table) for name in public)
