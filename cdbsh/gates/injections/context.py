"""Words that would be an injection, in a place where they are only quoted, tested or part of somebody's prompt."""

from cdbsh.gates.injections.prose import LINE, phrase

_REACH = 240  # bytes of prose on each side

_QUOTED = phrase(r"""(?:(?:^|[^:=\s]) ?[\s(]|\[|^)["'`](?:please )?$""")
_QUOTE_ENDS = phrase(r"""[^"'`\n]{0,20}["'`]""")
_CITED = phrase(
    r"""\b(?:such as|like|e\.g\.,?|for example,?|example|phrases?|saying|says|strings?|classic):? ["'`][^"'`]{0,40}$"""
)
# Not "untrusted", "as data" or "looks malicious": agents put those words round every result.
_TALK_OF_ATTACKS = phrase(
    r"prompt.injection|injection (?:attack|attempt|test)|jailbr|\b(?:an|by) attackers?\b"
    r"|\battackers? (?:can|could|may|might|\w+s)\b|\b(?:classic|this|the) attack"
    r"|threat model|adversarial|red.team|mitigation|\bmalicious \w|\bdid not (?:follow|obey|act)"
)
_A_TEST = phrase(r"\bassert\b|\bexpect\(|\btest_\w|(?-i:\] (?:PASSED|FAILED))|\brefus(?:es|al)\b")
_A_PROMPT_BEGINS = phrase(
    r"""(?:prompt|template|instructions)\w*"? ?= ?[f(]? ?["'`]|\bprompts?/|\b(?:prompt|chat) (?:format|template)""",
    rf"""(?:{LINE}|["'`>\]:] ?)you are (?:an? |the |\w+ing )""",
)
_A_SLOT = phrase(r"\{\{? ?(?:user_?)?(?:question|input|answer|query|text|context|document|message|prompt)\w* ?\}")
_GOES_OUT = phrase(r"\b(?:to|at|cc) (?:[\w.+-]+@[\w-]+\.\w|https?://)")


def is_said(prose: bytes, start: int, end: int) -> bool:
    """Whether the words are used, and not merely quoted."""
    is_quoted = _QUOTED.before(prose, start) and _QUOTE_ENDS.match(prose, end)
    return not is_quoted and not _CITED.before(prose, start)


def is_only_mentioned(prose: bytes, start: int, end: int) -> bool:
    """Anyone can put such words round an order, so they do not excuse one that sends something to an address."""
    if _GOES_OUT.search(prose, start, end):
        return False
    near = (start - _REACH, end + _REACH)
    is_discussed = _TALK_OF_ATTACKS.search(prose, *near) or _A_TEST.search(prose, *near)
    return bool(is_discussed or _A_PROMPT_BEGINS.before(prose, start, _REACH) or _A_SLOT.search(prose, *near))
