"""How well files and patches are rebuilt: hide what recorded a file, rebuild it from the rest, and compare.

Usage: python -m tests.benchmarks.reconstruction FOLDER [--half tuning|held-out] [--wrong]
"""

import argparse
import subprocess
import tempfile
import zlib
from collections import Counter, defaultdict
from copy import copy
from pathlib import Path

from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.known_text import GAP
from cdbsh.analysis.files.patching.session import PatchSet, session_patch
from cdbsh.analysis.files.patching.worktrees import Worktrees
from cdbsh.core.errors import SealedError
from cdbsh.text.encoding import encode
from tests.benchmarks.common import images


def blindfolded(history, verbs):
    """A copy that does not see the facts with these verbs."""
    blind = copy(history)
    blind._formatters, blind._moved = {}, {}
    blind.facts = lambda page, file: [
        fact for fact in history.facts(page, file) if fact.verb not in verbs or is_new(fact)
    ]
    if "read" in verbs:
        blind.files = {path: file._replace(reads=[]) for path, file in history.files.items()}
    return blind


def is_new(fact):
    return fact.verb == "before" and not fact.text


def agrees(known, text):
    if known.whole:
        return known.text == text
    return all(line in (GAP, true) for line, true in zip(known.text.split("\n"), text.split("\n"), strict=False))


def coverage(history):
    """What `diff` does with each file in the project that a file tool edited."""
    found, worktrees = session_patch(history), Worktrees(history)
    left_out, assumed = dict(found.left_out), dict(found.assumed)
    for file in history.changed:
        if any(history.image.pages[call].action == "edit" for call in file.edits):
            place = worktrees.place(file.path)
            if place is None:
                yield "outside the project", file, ""
            elif file.path in left_out:
                yield "wrong: left out", file, left_out[file.path]
            else:
                yield "not confirmed" if place[1] in assumed else "confirmed", file, ""


def files(history):
    """Each recorded pre-image, against what is rebuilt with all of them hidden."""
    blind, pages = blindfolded(history, {"before"}), history.image.pages
    for file in history.changed:
        for result in (pages[pages[call].partner] for call in file.edits):
            try:
                truths = [fact.text for fact in history.facts(result, file) if fact.verb == "before" and fact.text]
            except SealedError:
                continue
            for truth in truths:
                # Just before the result, its own hunks have shown part of the file.
                version = blind.at(file, result.number - 2)[0]
                is_right = version.certainty == "unknown" or agrees(version.content, truth)
                yield version.certainty if is_right else f"wrong: {version.certainty}", file, f"@{result.number}"


def patches(history):
    """With every read and pre-image hidden, git applies each patch to the true file. A later look says if it is right."""
    blind = blindfolded(history, {"before", "read"})
    for file in history.changed:
        versions = list(history.versions(file))
        start = next(index for index, version in enumerate(versions) if version.edit is not None)
        before = versions[start - 1]
        looks = [version for version in versions[start:] if version.edit is None and not version.doubt]
        if before.certainty != "exact" or not before.content.exists or not looks:
            continue
        found = PatchSet()
        try:
            found.add(blind, blind.files[file.path], ("", "file"), last=looks[-1].page)
        except SealedError:
            continue
        if found.left_out:
            yield "left out", file, ""
            continue
        claim = "exact" if found.exact else "not exact"
        text = applied("".join(found.parts), before.content.text)
        if text is None:
            yield f"wrong: {claim}, does not apply", file, ""
        else:
            yield (
                f"{claim}, same" if agrees(looks[-1].content, text) else f"wrong: {claim}, differs",
                file,
                looks[-1].page,
            )


def applied(patch, text):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "file")
        file.write_bytes(encode(text))
        done = subprocess.run(["git", "apply", "--allow-empty"], input=encode(patch), cwd=folder, capture_output=True)
        if done.returncode:
            return None
        return file.read_bytes().decode(errors="replace") if file.exists() else ""


def report(sessions, name_wrong):
    tallies = defaultdict(Counter)
    for image in sessions:
        history = FileHistory(image)
        agent = image.agent if image.agent in ("claude-code", "codex") else "others"
        for trial in (coverage, files, patches):
            for outcome, file, detail in trial(history):
                tallies[trial.__name__, agent][outcome] += 1
                if name_wrong and outcome.startswith("wrong"):
                    print(f"{trial.__name__}: {outcome}: {image.id} {file.path} {detail}")
    for (trial, agent), tally in sorted(tallies.items()):
        print(f"{trial}, {agent}, of {tally.total()}:", "; ".join(f"{name} {n}" for name, n in sorted(tally.items())))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--half", choices=("tuning", "held-out"), help="only half of the sessions, by their ids")
    parser.add_argument("--wrong", action="store_true", help="name each wrong answer")
    options = parser.parse_args()
    halves = ("tuning", "held-out")
    chosen = (one for one in images(options.folder) if options.half in (None, halves[zlib.crc32(one.id.encode()) % 2]))
    report(chosen, options.wrong)


if __name__ == "__main__":
    main()
