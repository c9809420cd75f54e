"""How well files are rebuilt: hide recorded pre-images, rebuild each from the rest, and compare.

Usage: python -m tests.benchmarks.reconstruction FOLDER [--wrong]
"""

import argparse
from collections import Counter
from pathlib import Path

from cdbsh.analysis.files.history import FileHistory
from cdbsh.analysis.files.known_text import GAP
from cdbsh.core.errors import SealedError
from tests.benchmarks.common import images

OUTCOMES = ("exact", "exact, wrong", "partial", "partial, wrong", "unknown")


class Blindfolded(FileHistory):
    """Does not see the pre-images on the pages in `hidden`."""

    def __init__(self, sighted, hidden):
        super().__init__(sighted.image)
        self.suspects, self.hidden = sighted.suspects, hidden

    def facts(self, page, file):
        return [fact for fact in super().facts(page, file) if fact.verb != "before" or page.number not in self.hidden]


def pre_images(history, file):
    """Each (result page, text). That of a new file is left out, as there is nothing to rebuild."""
    pages = history.image.pages
    for result in (pages[pages[call].partner] for call in file.edits):
        try:
            facts = history.facts(result, file)
        except SealedError:
            continue
        yield from ((result.number, fact.text) for fact in facts if fact.verb == "before" and fact.text)


def outcome(version, truth):
    if version.certainty == "unknown":
        return "unknown"
    if version.certainty == "exact":
        right = version.content.text == truth
    else:
        pairs = zip(version.content.text.split("\n"), truth.split("\n"), strict=False)
        right = all(line in (GAP, true_line) for line, true_line in pairs)
    return version.certainty if right else f"{version.certainty}, wrong"


def trials(image):
    history = FileHistory(image)
    blind = Blindfolded(history, range(len(image.pages)))
    for file in history.files.values():
        for page, truth in pre_images(history, file):
            for trial, rebuilt in (("one hidden", Blindfolded(history, {page})), ("all hidden", blind)):
                yield trial, outcome(rebuilt.at(file, page - 1)[0], truth), file, page


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--wrong", action="store_true", help="name each wrong answer")
    options = parser.parse_args()
    tallies = {"one hidden": Counter(), "all hidden": Counter()}
    for image in images(options.folder):
        for trial, result, file, page in trials(image):
            tallies[trial][result] += 1
            if options.wrong and result.endswith("wrong"):
                print(f"{trial}: {result}: {image.id} {file.path}@{page}")
    for trial, tally in tallies.items():
        shares = ", ".join(f"{name} {tally[name]} ({tally[name] / (tally.total() or 1):.1%})" for name in OUTCOMES)
        print(f"{trial}, of {tally.total()}: {shares}")


if __name__ == "__main__":
    main()
