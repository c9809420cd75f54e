"""A real git repository in which made-up steps are really taken, with what was on disk after each."""

import os
import random
import shlex
import subprocess
from itertools import count
from typing import NamedTuple

from tests.analysis.files.simulation.commands import LOOKS, NAMING, OPAQUE, TAME

TRACKED = ("a.py", "b.py", "sub/a.py", "sub/my notes.txt", "sub/naïve.txt")
NAMES = (*TRACKED, "c.py", "sub/c.py", "new.txt")
_GIT_SETTINGS = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"} | {
    f"GIT_{who}_{what}": "test" for who in ("AUTHOR", "COMMITTER") for what in ("NAME", "EMAIL")
}


class Step(NamedTuple):
    call_id: str
    tree: dict[str, str]  # each file's text afterwards
    what: str
    is_opaque: bool  # it does not say which files it changes
    wrote_whole: str  # the text that it wrote in place of a file's


def shell(command, folder, stdin=b""):
    environment = os.environ | _GIT_SETTINGS | {"LC_ALL": "C.UTF-8"}
    done = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, input=stdin, capture_output=True)
    return done.returncode, (done.stdout + done.stderr).decode()


def tree_in(folder):
    files = (path for top in folder.iterdir() if top.name != ".git" for path in (top, *top.rglob("*")))
    return {path.relative_to(folder).as_posix(): path.read_bytes().decode() for path in files if path.is_file()}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())


class Project:
    def __init__(self, root, seed):
        self.root, self.chance = root, random.Random(seed)
        self.steps = []
        self._words = count()
        self.is_tame = self.chance.random() < 0.3  # its commands can all be followed, so a patch can be exact
        self._indent = self.chance.choice(["    ", "\t"])
        for name in TRACKED:
            text = self.text(self.chance.randint(3, 30))
            text = self.chance.choice([text, text, text, text.replace("\n", "\r\n"), text.rstrip("\n")])
            put(root / name, text)
        put(root / "sub/.keep", "")
        shell("git init -q && git add -A && git commit -qm start", root)
        self.steps.append(Step(call_id="", tree=tree_in(root), what="start", is_opaque=False, wrote_whole=""))

    @property
    def tree(self):
        return self.steps[-1].tree

    def note(self, call_id, what, *, is_opaque=False, wrote_whole=""):
        self.steps.append(Step(call_id, tree_in(self.root), what, is_opaque, wrote_whole))

    def word(self):
        """It is like no other, and says which step made it."""
        return f"s{len(self.steps)}w{next(self._words)}x"

    def text(self, lines):
        chance = self.chance
        common = ["", "}", f"{self._indent}return shared"]
        made = (chance.choice(["", self._indent, 2 * self._indent, "é "]) + self.word() for _ in range(lines))
        return "".join(f"{line}\n" + chance.choice(["", "", f"{chance.choice(common)}\n"]) for line in made)

    def name(self):
        return self.chance.choice(NAMES)

    def existing(self):
        return self.chance.choice([name for name in NAMES if name in self.tree] or NAMES)

    def command(self, folder):
        """A command line for a shell in that folder, and whether it leaves unsaid what it changes."""
        chance = self.chance
        other = self.existing() if self.is_tame else self.name()
        names = {"old": self.existing(), "other": other, "sub": "sub", "a": "a.py", "b": "b.py"}
        paths = {key: shlex.quote(os.path.relpath(self.root / name, folder)) for key, name in names.items()}
        weights = [8, 4, 0, 0] if self.is_tame else [8, 4, 10, 1.5]
        kind = chance.choices([LOOKS, TAME, NAMING, OPAQUE], weights=weights)[0]
        first, body = chance.randint(1, 9), f"\n{self.text(chance.randint(0, 4))}END\n"
        line = chance.choice(kind).format(**paths, body=body, word=self.word(), first=first, last=first + 9)
        return line, kind is OPAQUE
