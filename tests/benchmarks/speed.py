"""Speed beside the peers, and through each interface: python -m tests.benchmarks.speed FOLDER

FOLDER is laid out like ~/.claude/projects. It is copied to a scratch home. A peer is measured if it is on PATH:
`agentsview`, and `aise` from ai-session-search.
"""

import json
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
from tests.benchmarks.common import CDBSH, answer, bytes_under, example_arguments, medians, print_table, run, seconds
from tests.benchmarks.library import PEER_OFFLINE
from tests.sessions import fake_secret
from tests.tools.scratch import scratch_home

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


def ms(taken):
    return f"{taken * 1000:,.1f} ms"


def beside_agentsview(taken):
    if "peer" not in taken:
        return ""
    return f"{taken['peer'] / taken['ours']:.2f}x agentsview's speed ({ms(taken['peer'])})"


def first_syncs(home):
    def afresh(state, *command):
        shutil.rmtree(home / state, ignore_errors=True)
        return seconds(partial(run, *command))

    jobs = {"ours": partial(afresh, "state", CDBSH, "sync")}
    if shutil.which("agentsview"):
        jobs["peer"] = partial(afresh, ".agentsview", "agentsview", "sync", "--full")
    return medians(jobs, 5, measure=lambda job: job())


def credential_row(home):
    """A credential is followed through its own session, and then looked for in all the others."""
    for seed, transcript in enumerate(sorted(home.glob(".claude/projects/*/*.jsonl"))[::5]):
        prompt = {"type": "user", "message": {"role": "user", "content": f"DB_PASSWORD={fake_secret(seed)}"}}
        with transcript.open("a") as file:
            print(f"\n{json.dumps(prompt)}", file=file)
    taken = first_syncs(home)
    return "First `sync`, a credential in every fifth session", ms(taken["ours"]), beside_agentsview(taken)


def sync_rows(home):
    taken = first_syncs(home)
    yield "First `sync`", ms(taken["ours"]), beside_agentsview(taken)
    programs = {"ours": CDBSH, "peer": "agentsview"}
    again = medians({name: partial(run, programs[name], "sync") for name in taken}, 5)
    yield "`sync` with nothing new", ms(again["ours"]), beside_agentsview(again)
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
    taken = medians(jobs, len(QUESTIONS))
    ours = taken.pop("ours")
    peers = (f"{peer / ours:.2f}x the speed of ai-session-search {how} ({ms(peer)})" for how, peer in taken.items())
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
    taken = medians({"python": partial(run, sys.executable, "-c", "pass"), **jobs}, 9)
    bare, in_shell = taken.pop("python"), (taken.pop("many") - taken["ws"]) / (len(lines["many"]) - 1)
    taken = {f"One-shot `{key}`": value for key, value in taken.items()} | {"`ws` inside the shell": in_shell}
    taken |= medians({"Prompt on screen": partial(until_prompt, image)}, 3, measure=lambda job: job())
    for work, value in taken.items():
        yield f"{work}, {name}", ms(value), f"{value / bare:.1f} Python starts ({ms(bare)})"


def command_rows(session):
    """The first run after attaching of each command that only reads: as JSON, and drawn for a terminal."""

    def fresh():
        shell = Shell()
        shell.attach(session)
        shell.position, _ = example_arguments(shell.image)
        return shell

    def timed(line, present):
        shell = fresh()
        return seconds(lambda: (result := attempt(partial(shell.evaluate, line))[0]) is not None and present(result))

    def draw(result):
        layout = TerminalLayout(100, color=True)
        return [line for block in result.show() for line in layout.lines(block)]

    _, arguments = example_arguments(fresh().image)
    for declared in (declared for declared in COMMANDS if declared.mcp):
        given = arguments(declared)
        line = " ".join([declared.name, *given.values()])
        yield declared, given, timed(line, json_line), timed(line, draw)


async def over_mcp(session, calls):
    async with Client(StdioServerParameters(command=CDBSH, args=["mcp", "--all"], env=dict(os.environ))) as client:
        await client.call_tool("info", {"session": session})
        taken = {}
        for declared, given, *_ in calls:
            about = {} if declared.name in ("search", "sessions") else {"session": session}
            start = anyio.current_time()
            await client.call_tool(declared.name.replace(" ", "_"), about | given)
            taken[declared.name] = anyio.current_time() - start
        return taken


def main(folder):
    with scratch_home() as home:
        os.environ.update(PEER_OFFLINE)
        shutil.copytree(folder, home / ".claude/projects")
        os.chdir(home)
        rows = [*sync_rows(home), *search_rows()]
        by_size = sorted(answer("sessions")["sessions"], key=lambda session: session["pages"])
        for name, session in {"median": by_size[len(by_size) // 2], "largest": by_size[-1]}.items():
            rows += start_rows(home / "state/library" / session["id"], f"{name} session ({session['pages']:,} pages)")
        calls = sorted(command_rows(by_size[-1]["id"]), key=lambda call: -call[-1])
        served = anyio.run(over_mcp, by_size[-1]["id"], calls)
        print_table(
            ["Command, on the largest session", "JSON", "Terminal", "MCP"],
            [(f"`{c.name}`", ms(a), ms(b), ms(served[c.name])) for c, _, a, b in calls],
        )
        print_table(["Work", "Takes", "Which is"], [*rows, credential_row(home)])


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve())
