"""What is known of one file's text, and how an edit or a look at the file changes that."""

import re
from dataclasses import dataclass, replace

from cdbsh.core.pages import FileFact

GAP = "\ufffe"  # stands for a line that was never shown
MAX_LINES = 50_000  # a listing that claims more is ignored
MAX_CHARACTERS = 16 << 20  # an edit that would make more is not replayed
CLIPPED_LINE = 2000  # tools cut longer lines short
HARNESS_LINES = 6  # the most that come before a numbered listing

_CUT_OR_WRAPPED = (
    r'(?i)^nl: |^<\w|^\{"|\d (?:tokens|lines|chars|characters|bytes) (?:truncated|omitted)|output truncated|\[truncated'
)


@dataclass(frozen=True)
class KnownText:
    text: str = GAP
    ended: bool = False  # where and how the file ends is known
    exists: bool = True

    @property
    def whole(self) -> bool:
        return self.ended and GAP not in self.text


ABSENT = KnownText("", ended=True, exists=False)


@dataclass(frozen=True)
class Listing:
    """Consecutive lines of a file, as a read showed them."""

    start: int  # from 0
    lines: list[str]
    total: int  # 0 if it was not recorded
    ended: bool


def edited(content: KnownText, fact: FileFact) -> KnownText | None:
    """The content after a write, an edit or a deletion. None if that cannot be told."""
    if fact.verb == "delete":
        return ABSENT
    if fact.verb == "write":
        return KnownText(fact.text, ended=True)
    if fact.verb == "edit" and not fact.old and content.ended:  # it appends
        return KnownText(content.text + fact.text, ended=True) if not content.text.endswith(GAP) else None
    around = content.text.split(fact.old) if fact.old else [content.text]
    copies = len(around) - 1
    if not copies or len(content.text) + copies * len(fact.text) > MAX_CHARACTERS:
        return None
    moves_unseen_lines = not content.whole and fact.old.count("\n") != fact.text.count("\n")
    if moves_unseen_lines if fact.everywhere else copies > 1:
        return None
    if may_take_the_line_end(content.text, fact.old, fact.text):
        return None
    return replace(content, text=fact.text.join(around))


def may_take_the_line_end(text: str, old: str, new: str) -> bool:
    """When an edit deletes up to the end of a line, some tools delete that end too, and some do not."""
    return bool(old) and not new and not old.endswith("\n") and f"{old}\n" in text


def listing(body: str, fact: FileFact) -> Listing | None:
    """The file's lines in a read's result. None if they cannot be told from the text around them."""
    shown, start, total = body.split("\n"), fact.first_line - 1, fact.total_lines
    if not (0 <= start < MAX_LINES and 0 <= total < MAX_LINES):
        return None
    numbered, bare_to_the_end = _numbered(shown, fact.first_line), start + len(shown) == total
    if bare_to_the_end and len(numbered) < len(shown):
        return Listing(start, shown, total, ended=True) if 4 * len(numbered) < len(shown) else None
    if not numbered:
        return None
    # Only an empty last line shows that the file ends with a newline: tools differ on whether they list it.
    ended = start + len(numbered) == total and not numbered[-1]
    lines = [line if len(line) < CLIPPED_LINE else GAP for line in numbered]
    if not total and not lines[-1]:
        lines[-1] = GAP  # a blank line, or only what follows the last newline
    return Listing(start=start, lines=lines, total=total, ended=ended)


def printed(output: str, fact: FileFact) -> Listing | None:
    """The file's lines in the output of a command that prints them. None if the agent may have altered it."""
    *shown, rest = output.split("\n")
    start, asked = fact.first_line - 1, fact.total_lines - fact.first_line + 1
    if rest or not shown or re.search(_CUT_OR_WRAPPED, output) or not 0 <= start < MAX_LINES - len(shown):
        return None
    if len(numbered := _numbered(shown, fact.first_line)) == len(shown) and "\t" in shown[0][:8]:
        return Listing(start=start, lines=numbered, total=0, ended=False)  # `nl` ends a line that has no end
    if len(shown) == asked:
        return Listing(start=start, lines=[*shown, GAP], total=0, ended=False)
    if fact.total_lines and len(shown) > asked:
        return None
    return Listing(start=start, lines=[*shown, ""], total=start + len(shown) + 1, ended=True)


def _numbered(shown: list[str], first_line: int) -> list[str]:
    """The run of lines that count up from `first_line`, without their numbers."""
    for offset, line in enumerate(shown[:HARNESS_LINES]):
        if opening := re.match(rf"[ 0]*{first_line}(→|\t|[|:.] )", line):
            lines = []
            for number, numbered in enumerate(shown[offset:], first_line):
                prefix, bare = f"{number}{opening[1]}", numbered.lstrip(" 0")
                if not bare.startswith(prefix) and bare != prefix.rstrip():
                    break
                lines.append(bare[len(prefix) :])
            return lines
    return []


def merged(content: KnownText, seen: Listing) -> KnownText | None:
    """The content with a listing's lines filled in. None if the two disagree."""
    lines, end = content.text.split("\n"), seen.start + len(seen.lines)
    length = max(end, seen.total)
    if content.ended and (length > len(lines) or (seen.total and length < len(lines) - (not lines[-1]))):
        return None
    lines += [GAP] * (length - len(lines))
    for index, line in enumerate(seen.lines, seen.start):
        if lines[index] == GAP:
            lines[index] = line
        elif line not in (GAP, lines[index]) and f"{line}\r" != lines[index]:
            return None
    if seen.ended and not content.ended and set(lines[end:]) == {GAP}:
        del lines[end:]
    return KnownText("\n".join(lines), content.ended or (seen.ended and len(lines) == end))
