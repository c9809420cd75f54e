"""What `file`, `blame` and `diff` say of a simulated session, held against what was on disk."""

import re
import tempfile
from pathlib import Path
from typing import NamedTuple

from cdbsh.analysis.files.known_text import GAP
from cdbsh.analysis.steps import step_end
from tests.analysis.files.simulation.project import Project, put, shell, tree_in

UNCONFIRMED = "diff, not confirmed"  # the one kind of claim that may be wrong


class Claim(NamedTuple):
    kind: str
    holds: bool
    question: str


def simulated(agent_type, root, seed, actions=20):
    """An agent that has done its work."""
    root.mkdir()
    agent = agent_type(Project(root, seed))
    for _ in range(actions):
        agent.act()
    return agent


def applied(patch, tree, only=None):
    """The files after `git apply`. None if git refuses."""
    with tempfile.TemporaryDirectory() as scratch:
        for name, text in tree.items():
            put(Path(scratch, name), text)
        option = f"--include='{only}'" if only else ""
        code, _ = shell(f"git apply --allow-empty --whitespace=nowarn {option}", scratch, stdin=patch.encode())
        return None if code else tree_in(Path(scratch))


class Trial:
    def __init__(self, agent, debugger):
        self.ask, self.steps, self.chance = debugger.ask, agent.project.steps, agent.chance
        calls = {page.call_id: page for page in debugger.image.pages if page.kind == "call"}
        self.calls = [None, *(calls[step.call_id].number for step in self.steps[1:])]
        self.ends = [0, *(step_end(debugger.image, calls[step.call_id]) for step in self.steps[1:])]
        self.trees = [step.tree for step in self.steps]
        if agent.hides_carriage_returns:
            self.trees = [{name: text.replace("\r\n", "\n") for name, text in tree.items()} for tree in self.trees]

    def claims(self):
        for name in (file["path"] for file in self.ask("files")["files"]):
            for index in range(len(self.steps)):
                yield from self._of_file(name, index)
            yield from self._of_range(name, *sorted(self.chance.choices(range(len(self.steps)), k=2)))
        yield from self._of_session()

    def _of_file(self, name, index):
        question = f"blame {name}@{self.ends[index]}"
        answer, truth = self.ask(question), self.trees[index].get(name)
        if answer["certainty"] == "unknown":
            yield Claim("file, unknown", True, question)
            return
        lines, true_lines = answer["text"].split("\n"), (truth or "").split("\n")
        if answer["exact"]:
            holds = answer["text"] == (truth or "") and (answer["exists"] == (truth is not None) or truth == "")
        else:
            holds = all(GAP in line or true_lines[at : at + 1] == [line] for at, line in enumerate(lines))
        yield Claim(f"file, {answer['certainty']}", holds, question)
        blamed = [(line, author) for line, author in zip(lines, answer["authors"], strict=False) if author is not None]
        if holds and blamed:
            yield Claim("blame", all(self._wrote(author, line) for line, author in blamed), question)

    def _wrote(self, call, line):
        """A line that has no word of its own could have come from any step."""
        index, makers = self.calls.index(call), [int(step) for step in re.findall(r"s(\d+)w", line)]
        before, after = (
            any(f"\n{line}\n" in f"\n{text}" for text in self.trees[at].values()) for at in (index - 1, index)
        )
        return (
            not makers
            or index == max(makers)
            or (after and not before)
            or line in self.steps[index].wrote_whole.split("\n")
        )

    def _of_range(self, name, first, last):
        question = f"diff '{name}' {self.ends[first]} {self.ends[last]}"
        answer = self.ask(question)
        if answer["exact"]:
            yield Claim("diff of a range", self._leads(answer["patch"], name, [first], [last]), question)

    def _of_session(self):
        answer, last = self.ask("diff"), len(self.steps) - 1
        if answer["exact"]:
            yield Claim("diff, exact", applied(answer["patch"], self.trees[0]) == self.trees[-1], "diff")
        assumed, later = ({caveat["path"] for caveat in answer[key]} for key in ("assumed", "changed_later"))
        # A file's patch starts from before its first edit, and so after any command that may have changed all files.
        starts = [0, *(index for index, step in enumerate(self.steps) if step.is_opaque)]
        for name in (file["path"] for file in answer["files"]):
            holds = self._leads(answer["patch"], name, starts, range(last + 1) if name in later else [last])
            yield Claim(UNCONFIRMED if name in assumed else "diff, confirmed", holds, f"diff '{name}'")

    def _leads(self, patch, name, starts, ends):
        """Whether the patch takes the file from how it was after one of some steps to how it was after another."""
        bases = {self.trees[index].get(name) for index in starts}
        outcomes = (applied(patch, {} if base is None else {name: base}, only=name) for base in bases)
        goals = {self.trees[index].get(name) for index in ends}
        return any(outcome is not None and outcome.get(name) in goals for outcome in outcomes)
