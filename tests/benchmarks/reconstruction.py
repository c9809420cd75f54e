"""How well files and patches are rebuilt: hide what recorded a file, rebuild it from the rest, and compare.

Usage: python -m tests.benchmarks.reconstruction FOLDER [--wrong]
"""

import argparse
import re
import shutil
import subprocess
import tempfile
from collections import Counter, defaultdict
from contextlib import suppress
from copy import copy
from pathlib import Path

from cdbsh.analysis.files.history import FOUND_CHANGED, FileHistory
from cdbsh.analysis.files.known_text import GAP
from cdbsh.analysis.files.patching.session import PatchSet, session_patch
from cdbsh.analysis.files.patching.worktrees import Worktrees
from cdbsh.core.errors import CdbshError, SealedError
from cdbsh.gates.chain import Chain
from cdbsh.image.ingest.writer import ingest
from cdbsh.image.opening import open_image
from cdbsh.image.pager import Pager
from cdbsh.library.discovery import may_be_side_file, transcripts
from cdbsh.readers.common.tools.hunks import from_unified_diff
from cdbsh.text.encoding import encode
from tests.tools.scratch import scratch_home

_PRE_IMAGE = rb'("originalFile(?:Contents)?": ?)"(?:[^"\\]++|\\.)++"'


def copy_without_pre_images(folder, target):
    """Newer versions of Claude Code record a large file's edits like this: the hunks, and no copy of the file."""
    shutil.copytree(folder, target, copy_function=shutil.copyfile)
    for path in target.rglob("*.jsonl"):
        path.write_bytes(re.sub(_PRE_IMAGE, rb"\1null", path.read_bytes()))


def without_reads(history):
    blind = copy(history)
    blind.files = {path: file._replace(reads=[]) for path, file in history.files.items()}
    return blind


def agrees(known, text):
    lines = text.split("\n")
    if known.whole and GAP not in text:
        return known.text == text
    return all(GAP in line + true or line == true for line, true in zip(known.text.split("\n"), lines, strict=False))


def coverage(history, _blind):
    """What `diff` does with each file in the project that a file tool edited."""
    found, worktrees = session_patch(history), Worktrees(history.image)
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


def files(history, blind):
    """Each recorded pre-image, against what is rebuilt with all of them hidden."""
    pages = history.image.pages
    for file in history.changed:
        for result in (pages[pages[call].partner] for call in file.edits):
            try:
                truths = [fact.text for fact in history.facts(result, file) if fact.verb == "before" and fact.text]
            except SealedError:
                continue
            for truth in truths:
                version = blind.at(blind.files[file.path], result.number - 1)[0]
                is_right = version.certainty == "unknown" or agrees(version.content, truth)
                yield version.certainty if is_right else f"wrong: {version.certainty}", file, f"@{result.number}"


def looks(history, _blind):
    """What the replay held a file to be, against the next read or recorded copy, if no suspect came between."""
    for file in history.files.values():
        held = None
        for version in history.versions(file):
            if version.doubt and version.doubt.reason == FOUND_CHANGED:
                continue  # that is known only from the look itself
            if held and version.edit is None and version.certainty != "unknown":
                is_right = agrees(held.content, version.content.text)
                yield held.certainty if is_right else f"wrong: {held.certainty}", file, f"@{held.page}-{version.page}"
            held = None if version.certainty == "unknown" else version


def patches_from_hunks(history, blind):
    """Made with no read or pre-image, so that those are an independent test."""
    return tried(history, without_reads(blind))


def patches_as_given(history, _blind):
    return tried(history, history)


def tried(history, blind):
    """Git applies each patch to the file as it was first shown. The outcome is compared with the last look at it."""
    for file in history.changed:
        versions = list(history.versions(file))
        start = next(index for index, version in enumerate(versions) if version.edit is not None)
        before = versions[start - 1]
        looks = [version for version in versions[start:] if version.edit is None and not version.doubt]
        if before.certainty == "unknown" or not before.content.exists or not looks:
            continue
        found = PatchSet()
        try:
            found.add(blind, blind.files[file.path], ("", "file"), last=looks[-1].page)
        except SealedError:
            continue
        if found.left_out:
            yield "left out", file, ""
            continue
        claim, patch = "exact" if found.exact else "not exact", "".join(found.parts)
        text = applied(patch, completed(before.content, patch))
        if text is None:
            yield f"wrong: {claim}, does not apply", file, ""
        else:
            is_same = agrees(looks[-1].content, text)
            yield f"{claim}, same" if is_same else f"wrong: {claim}, differs", file, looks[-1].page


def completed(known, patch):
    """Lines that nothing showed before the first edit are taken from the patch, which they therefore do not test."""
    if known.whole:
        return known.text
    lines = known.text.split("\n")
    for hunk in from_unified_diff("", patch[patch.rfind("diff --git") :]):
        for index, line in enumerate(hunk.old.split("\n")[:-1], hunk.first_line - 1):
            lines += [GAP] * (index + 1 - len(lines))
            lines[index] = line if lines[index] == GAP else lines[index]
    return "\n".join(lines if known.ended else [*lines, GAP])


def applied(patch, text):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "file")
        file.write_bytes(encode(text))
        done = subprocess.run(["git", "apply", "--allow-empty"], input=encode(patch), cwd=folder, capture_output=True)
        if done.returncode:
            return None
        return file.read_bytes().decode(errors="replace") if file.exists() else ""


def sessions_in(folder, scratch):
    """The image of each session, and that of its copy without pre-images."""
    gate, hidden = Chain(), scratch / "hidden"
    copy_without_pre_images(folder, hidden)
    for number, source in enumerate(path for path in sorted(transcripts([folder])) if not may_be_side_file(path)):
        sources = {
            scratch / f"{number}": Path(source),
            scratch / f"{number}h": hidden / Path(source).relative_to(folder),
        }
        with suppress(CdbshError):  # it is no transcript
            for image, path in sources.items():
                ingest(path, image, gate)
            yield [Pager(open_image(image, gate)) for image in sources]


def report(sessions, name_wrong):
    tallies = defaultdict(Counter)
    for image, hidden in sessions:
        history, blind = FileHistory(image), FileHistory(hidden)
        agent = image.agent if image.agent in ("claude-code", "codex") else "others"
        for trial in (coverage, looks, files, patches_from_hunks, patches_as_given):
            for outcome, file, detail in trial(history, blind):
                tallies[trial.__name__, agent][outcome] += 1
                if name_wrong and outcome.startswith("wrong"):
                    print(f"{trial.__name__}: {outcome}: {image.id} {file.path} {detail}")
    for (trial, agent), tally in sorted(tallies.items()):
        print(f"{trial}, {agent}, of {tally.total()}:", "; ".join(f"{name} {n}" for name, n in sorted(tally.items())))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--wrong", action="store_true", help="name each wrong answer")
    options = parser.parse_args()
    with scratch_home() as scratch:
        report(sessions_in(options.folder.resolve(), scratch), options.wrong)


if __name__ == "__main__":
    main()
