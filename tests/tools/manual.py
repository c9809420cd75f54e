"""Rewrites the generated parts of the manual: python -m tests.tools.manual"""

import re
from contextlib import chdir
from itertools import chain
from tempfile import TemporaryDirectory

from cdbsh.cli.help import program_topic
from cdbsh.cli.registry import COMMON_OPTIONS, PROGRAMS
from cdbsh.framework.failures import attempt
from cdbsh.framework.settings import SETTINGS
from cdbsh.framework.topics import argument, topic
from cdbsh.render.terminal import TerminalLayout
from cdbsh.shell.commands.settings import spell_setting
from cdbsh.shell.dispatch import COMMANDS, Shell
from tests.sessions import DEMO, ROOT
from tests.tools.scratch import scratch_home

COLUMNS = 80
MARKER = "<!-- Generated below this line by `python -m tests.tools.manual`. -->\n"


def table(headings, rows):
    lines = [headings, ["---"] * len(headings), *rows]
    return "".join("| " + " | ".join(cell.replace("|", "\\|") for cell in line) + " |\n" for line in lines)


def entry(declared, is_program=False):
    about = program_topic(declared) if is_program else topic(declared)
    notes = [f"Example: `{about.example}`."]
    notes += [f"Also `{'`, `'.join(about.aliases)}`."] if about.aliases else []
    notes += ["MCP."] if declared.mcp and not is_program else []
    arguments = "".join(f"- `{spelling}`: {text}\n" for spelling, text in about.arguments)
    parts = [f"#### `{about.usage}`", f"{about.summary}\n{about.details}".strip(), arguments.strip(), " ".join(notes)]
    return "\n\n".join(filter(None, parts)) + "\n"


def reference(text):
    settings = [(f"`{name}`", spell_setting(one.default), one.help) for name, one in SETTINGS.items()]
    common = "".join(f"- `{spelling}`: {help}\n" for spelling, help in map(argument, COMMON_OPTIONS))
    parts = [MARKER, "## Settings\n", table(["Name", "Default", "Is"], settings), "## Shell commands\n"]
    family = None
    for declared in COMMANDS:
        parts += [f"### {declared.family}\n"] * (declared.family != family) + [entry(declared)]
        family = declared.family
    parts += ["## Programs\n", f"Each of them takes:\n\n{common}", "### Reference\n"]
    parts += [entry(declared, is_program=True) for declared in PROGRAMS]
    return text.partition(MARKER)[0] + "\n".join(parts)


def tutorial(text):
    """Runs each `(cdb)` line of its console blocks, and puts below it what a terminal shows."""
    shell, layout = Shell(), TerminalLayout(COLUMNS, color=False)
    shell.attach(str(DEMO))

    def answer(line):
        result, failure = attempt(lambda: shell.evaluate(line))
        blocks = [f"cdbsh: {failure}"] if failure else result.show()
        return "".join(f"{text}\n" for text in (f"(cdb) {line}", *chain.from_iterable(map(layout.lines, blocks))))

    def block(match):
        return "````console\n" + "".join(map(answer, re.findall(r"(?m)^\(cdb\) (.*)", match[0]))) + "````\n"

    with TemporaryDirectory() as folder, chdir(folder):
        return re.sub(r"(?s)````console\n.*?\n````\n", block, text)


PAGES = {ROOT / "docs/commands.md": reference, ROOT / "docs/tutorial.md": tutorial}

if __name__ == "__main__":
    with scratch_home():
        for page, generate in PAGES.items():
            page.write_text(generate(page.read_text("utf-8")), "utf-8")
