"""Speed beside the peers, and through each interface: python -m tests.benchmarks.speed FOLDER

FOLDER is laid out like ~/.claude/projects. It is copied to a scratch home. A peer is measured if it is on PATH:
`agentsview`, and `aise` from ai-session-search.
"""

import os
import shutil
import sys
from functools import partial
from itertools import cycle
from pathlib import Path

import anyio
import pexpect
from mcp import Client, StdioServerParameters

from cdbsh.framework.failures import attempt
from cdbsh.render.json import json_line
from cdbsh.render.terminal import TerminalLayout
from cdbsh.shell.dispatch import COMMANDS, Shell
from tests.benchmarks.common import CDBSH, answer, bytes_under, medians, print_table, run, seconds
from tests.tools.scratch import scratch_home

OFFLINE_PEERS = {
    "DO_NOT_TRACK": "1",
    "AGENTSVIEW_TELEMETRY_ENABLED": "0",
    "AGENTSVIEW_DISABLE_UPDATE_CHECK": "1",
    "AGENTSVIEW_NO_DAEMON": "1",
}
AISE = ("aise", "--skip-release-notification")
QUESTIONS = (
    "which test failed and why?",
    "timeout value in the config",
    "what did I say about the commit message?",
    "database migration error",
    "which version of the package is installed?",
    "how many files changed in the last commit?",
    "lint warning unused variable",
)
NOT_TIMED = {"peek", "clear", "tombstone", "revoke", "source", "define", "pipe", "attach", "quit"}


def ms(taken):
    return f"{taken * 1000:,.1f} ms"


def sync_rows(home):
    def afresh(state, *command):
        shutil.rmtree(home / state, ignore_errors=True)
        return seconds(partial(run, *command))

    jobs = {"ours": partial(afresh, "state", CDBSH, "sync")}
    if shutil.which("agentsview"):
        jobs["peer"] = partial(afresh, ".agentsview", "agentsview", "sync", "--full")
    taken = medians(jobs, 7, measure=lambda job: job())
    beside = f"{taken['peer'] / taken['ours']:.2f}x agentsview ({ms(taken['peer'])})" if "peer" in taken else ""
    yield "First `sync`", ms(taken["ours"]), beside
    again = medians({"again": partial(run, CDBSH, "sync")}, 9)["again"]
    yield "`sync` with nothing new", ms(again), f"{again / taken['ours']:.1%} of the first"
    kept, source = bytes_under(home / "state"), bytes_under(home / ".claude")
    yield "Library on disk", f"{kept / 1e6:.0f} MB", f"{kept / source:.1%} of {source / 1e6:.0f} MB"


def search_rows():
    def asking(*command):
        questions = cycle(QUESTIONS)
        return lambda: run(*command, next(questions))

    jobs = {"ours": asking(CDBSH, "search")}
    if shutil.which("aise"):
        run(*AISE, "reindex")
        jobs["as it comes"] = asking(*AISE, "search")
        jobs["with no refresh"] = asking(*AISE, "--index-refresh", "existing-only", "search")
    taken = medians(jobs, 3 * len(QUESTIONS))
    ours = taken.pop("ours")
    peers = (f"{peer / ours:.2f}x ai-session-search {how} ({ms(peer)})" for how, peer in taken.items())
    yield "`cdbsh search`", ms(ours), "; ".join(peers)


def until_prompt(image):
    process = pexpect.spawn(CDBSH, ["attach", str(image)], env=os.environ | {"TERM": "xterm"})
    process.delayafterread = None
    taken = seconds(partial(process.expect_exact, "(cdb)"))
    process.close(force=True)
    return taken


def start_rows(image, name):
    asked = [f"ws {question}" for question in QUESTIONS]
    lines = {"bt": ["bt"], "x": ["x 0"], "grep": ["grep -i error"], "ws": asked[:1], "many": asked * 3}
    jobs = {key: partial(run, CDBSH, "attach", image, *(f"-c={line}" for line in some)) for key, some in lines.items()}
    taken = medians({"python": partial(run, sys.executable, "-c", "pass"), **jobs}, 21)
    bare, in_shell = taken.pop("python"), (taken.pop("many") - taken["ws"]) / (len(lines["many"]) - 1)
    taken = {f"One-shot `{key}`": value for key, value in taken.items()} | {"`ws` inside the shell": in_shell}
    taken |= medians({"Prompt on screen": partial(until_prompt, image)}, 7, measure=lambda job: job())
    for work, value in taken.items():
        yield f"{work}, {name}", ms(value), f"{value / bare:.1f} Python starts ({ms(bare)})"


def command_rows(session):
    """Each command's first run after attaching, as JSON, drawn for a terminal, and over MCP."""

    def fresh():
        shell = Shell()
        shell.attach(session)
        edit = [page for page in shell.image.pages if page.action == "edit" and page.paths][-1:] or [shell.page(0)]
        shell.position = edit[0].number
        shell.evaluate("break error")
        return shell, next(iter(edit[0].paths), "")

    def timed(line, present):
        shell = fresh()[0]
        return seconds(lambda: (result := attempt(partial(shell.evaluate, line))[0]) is not None and present(result))

    def draw(result):
        layout = TerminalLayout(100, color=True)
        return [line for block in result.show() for line in layout.lines(block)]

    shell, path = fresh()
    values = {"QUESTION": QUESTIONS[0], "PATTERN": "error", "TEXT": "error", "FILE": "--force report.html"}
    values |= {"PATH": path, "PATH[@PAGE]": path, "PAGE": str(shell.position)}
    for declared in (declared for declared in COMMANDS if declared.name not in NOT_TIMED):
        first = [one for one in declared.parameters if not one.is_option and one.spec.metavar in values][:1]
        given = {one.name: values[one.spec.metavar] for one in first}
        line = " ".join([declared.name, *given.values()])
        taken = medians({way: way for way in (json_line, draw)}, 3, measure=partial(timed, line))
        yield declared, given, *taken.values()


async def over_mcp(session, calls):
    async with Client(StdioServerParameters(command=CDBSH, args=["mcp"], env=dict(os.environ))) as client:
        await client.call_tool("info", {"session": session})
        taken = {}
        for declared, given, *_ in (call for call in calls if call[0].mcp):
            about = {} if declared.name in ("search", "sessions") else {"session": session}
            start = anyio.current_time()
            await client.call_tool(declared.name.replace(" ", "_"), about | given)
            taken[declared.name] = anyio.current_time() - start
        return taken


def main(folder):
    with scratch_home() as home:
        os.environ.update(OFFLINE_PEERS)
        shutil.copytree(folder, home / ".claude/projects")
        os.chdir(home)
        rows = [*sync_rows(home), *search_rows()]
        by_size = sorted(answer("sessions")["sessions"], key=lambda session: session["pages"])
        for name, session in {"median": by_size[len(by_size) // 2], "largest": by_size[-1]}.items():
            rows += start_rows(home / "state/library" / session["id"], f"{name} session ({session['pages']:,} pages)")
        print_table(["Work", "Takes", "Which is"], rows)
        calls = sorted(command_rows(by_size[-1]["id"]), key=lambda call: -call[-1])
        served = anyio.run(over_mcp, by_size[-1]["id"], calls)
        print_table(
            ["Command, on the largest session", "JSON", "Terminal", "MCP"],
            [(f"`{c.name}`", ms(a), ms(b), ms(served[c.name]) if c.mcp else "") for c, _, a, b in calls],
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
