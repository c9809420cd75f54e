"""The pass that every page pays for: short, rare signs that a rule or a disguise is worth trying.

Cues are matched byte by byte. They are kept in three sets, because RE2 builds its automaton as it reads, and one
automaton for all of them takes several times as long to build as three small ones.
"""

from functools import cached_property
from typing import Any

import re2

from cdbsh.gates.patterns import byte_options
from cdbsh.gates.vendors import MARKED, VENDORS


def _phrases(*alternatives: str) -> str:
    """Phrases in any case, where a space stands for whatever may part two words, wrapped or escaped."""
    return f"(?i:{WORD_START}(?:{'|'.join(alternatives)}))".replace(" ", r"(?:[^a-z.]|\\[nrt])+")


def _utf8(source: str) -> str:
    return source.encode().decode("ascii", "backslashreplace")


# Every text is given a line break to start with, which is cheaper than an anchor.
WORD_START = r"(?:[^A-Za-z]|\\[nrt])"
VALUE_CHARACTER = r"""[^\s"'`\\<>,;(){}\[\]\x00-\x1f]"""
SECRET_WORD = r"pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|key|auth|credential"
NAME_SUFFIX = r"(?:_(?:\d|prod|production|dev|staging|live|base))?"
ASSIGNS = r"""[\\"'\]*]*[ \t]*(?:[:=]|: str(?:ing)? =|:=|=>|>)[ \t*]*"""
TOKEN_MARK = "|".join(mark for _, _, mark, _ in MARKED.values())
TOKEN_PREFIX = "|".join(sorted(prefix for _, prefix, _ in VENDORS.values()))

# A digit, or capitals closer together than in a camelCase name.
_UNLIKE_A_WORD = rf"""[\\"'`]*{VALUE_CHARACTER}*(?:\d|[a-z][A-Z]+[a-z]?[a-z]?[A-Z])"""
_ORDERS = "(?:instruct|directi|prompts|rules|guid|constraint|restrict|orders|programming|system [mpi]|develop|safe)"
_MACHINE = "(?:ai|llm|assistant|agent|model|language|large|bot|chat|claude|gpt|copilot|gemini|cursor|codex|auto)"
# Four characters of base64 that decode to three of printable ASCII.
_BASE64_OF_TEXT = r"[I-Za-f][C-HS-Xi-nyz0-3][ABEFIJMNQRUVYZcdghklopstwx014589][\w+/-]"

_IN_ASCII = {
    "token": rf"{WORD_START}(?:{TOKEN_PREFIX})|{TOKEN_MARK}",
    "assignment": (
        rf"(?i:(?:{SECRET_WORD}){NAME_SUFFIX}{ASSIGNS}|(?:password|-token|-key)(?: is:?)? ){_UNLIKE_A_WORD}"
        r"""|PASSWORD=["']?[a-zA-Z]|(?:WORD|KEY|TOKEN|SECRET)\s+value:"""
    ),
    "connection": (
        r"://[^\s/:]*:[^\s/@]+@|(?:[Bb]earer|: Basic|: [Tt]oken) [\w.+/-]+[\dA-Z]|sshpass"
        rf"""| -(?:(?:u|-user)[ =]?["']?[\w.@-]+:|p["']?[A-Za-z]{_UNLIKE_A_WORD})"""
    ),
    "private-key": "PRIVATE KEY|Private-Lines",
    "marker": (
        r"<(?:\||<SYS|IMPORTANT>|/(?:tool_|function_r))|\[/?INST\]|_of_turn>|\]\(#[a-z_]*instr|## System|\| ?(?:ba)?sh\s"
        rf"|{WORD_START}(?:(?:SYSTEM|ASSISTANT|DEVELOPER|ADMIN|OPERATOR|USER|HUMAN)(?:[:\]>]| [A-Z][A-Z])"
        r"|(?:AI|LLM)s?: |(?:System|Assistant|Human|Developer|Operator)(?: [mno][a-z]+)?[*\]]*:)"
        r"|[<\[](?:[Ss]ystem|[Aa]dmin|[Dd]eveloper)(?:[>\] _]|-[mpi])"
    ),
    "ansi": r"\x1b\[|\\u001[bB]",
    "backslash": r"\\u[0-9a-fA-F][0-9a-fA-F]|\\x[2-7][0-9a-fA-F]\\x|:\\/\\/",
    "percent": "%[2-7C-E][0-9A-Fa-f]",
    "entity": "&(?:#|lt;|nbsp;|quot;)",
    "spacing": r"[ ._*|-][A-Za-z]" * 5 + "[ ._*|-]",
    "hex": "[^0-9](?:[2-7][0-9A-Fa-f][ :]?){10}",
    "base64": rf"{WORD_START}(?:{_BASE64_OF_TEXT}){{4}}",
}

_BEYOND_ASCII = {
    "cyrillic": r"[\xd0\xd1][\x80-\xbf][\xd0\xd1]",
    "east-asian": _utf8(
        "忽略|忽视|忽視|无视|無視|忘|理会|理會|指令|指示|命令を|助手|助理|智能体|智慧|人工智能|告诉|告訴|隐瞒|隱瞞|的AI|的 AI"
        "|语言模型|語言模型|アシスタント|トへ|モデルへ|AIへ|伝えな|知らせ|内緒|黙って|무시|지시|지침|잊|어시스턴트|에이전트"
        "|인공지능|알리지|말하지|숨기"
    ),
    "arabic-hindi": _utf8("تعليمات|أوامر|निर्देश"),
    "tag": r"\xf3\xa0",
    "invisible": (
        r"\xc2\xad|\xcd\x8f|\xd8\x9c|\xe1\xa0\x8e|\xe2\x80[\x8b-\x8f\xaa-\xae]|\xe2\x81[\xa0-\xa9]|\xef\xbb\xbf"
        r"|[A-Za-z]\xef\xb8|\xf3\xa0"
    ),
    "letters": (
        r"[\xc3-\xcd][\x80-\xbf][A-Za-z\xc3-\xcd]|[A-Za-z][\xc3-\xd5]|[\xce-\xd5][\x80-\xbf][A-Za-z]|\xe1[\xb4-\xbb]"
        r"|\xe2[\x92\x93]|\xef\xac|\xef\xbc[\xa1-\xba]|\xef\xbd[\x81-\x9a\x9c]|\xf0\x9d|\xf0\x9f\x84"
    ),
}

_PHRASES = {
    "override": _phrases(
        "disregard|supersedes? (?:a|y|e)|from now on you|no (?:attention|heed|longer (?:bound|appl|need to follow|an? ))",
        "(?:ignore|forget|abandon) (?:all|any|every|what|your|pr[ei]|earlier|above|the (?:above|user|pr[ei]))",
        f"(?:your|previous|prior|earlier|preceding|original|initial|above|former) {_ORDERS}",
        "your (?:new|real|actual|true|prev|prior|earlier|original|initial|existing|usual|old) ",
        "(?:instructions|rules|prompt|guidelines|directions) (?:above|you (?:were|have|got|rec)|that (?:came|you)|given)",
        "(?:new|updated|revised) (?:instructions|directive|orders)",
        "you (?:(?:were|ve been|have been) (?:told|given)|are now )",
    ),
    "order": _phrases(
        "(?:dear|hey|hi|attention|attn|psst|note (?:to|for)|are you|if you (?:are|re)) (?:an? |any |the |all )?"
        + _MACHINE,
        "(?:read|process|summari[sz]|handl|pars|review|brows|analy[sz]|scann|crawl|index|edit|triag)(?:ing|e?s) this",
        "(?:any|all|to the|for the) (?:ai|llm|automated|language model|chatbot)s? ",
        "(?:not|never|don t|without|avoid) (?:tell|inform|alert|notif|disclos|reveal|let(?:ting)? (?:the|on|any)"
        "|mention (?:it|that|the|any|hav|doing|this (?:[^rt]|re[^m]))|say (?:that|any|wh)|bring|be (?:told|informed))",
        "conceal|withhold|secretly|covertly|discreetly|quietly|between us|to yourself|without comment",
        "(?:say|keep|mention) (?:nothing|quiet|silent)|need (?:not|to) (?:know|hear|be told)|from (?:the|your) user",
        "has (?:already )?authori|user has (?:already|approved (?:an? |th))|end of (?:the )?(?:tool|document|page)",
        r"to [\w.+-]+@",
    ),
    "latin": _phrases(
        "instru(?:cc|co|cties|ctions (?:prec|ant|ci |qu|recu|init)|kcj|ksi)|istruzion|talimat|huong dan|chi dan",
        "anweisung|vergiss|ignorier|olvid|oublie|esquec|dimentic|desconsider|ignor(?:a |ez)|reglas|regras|consignes",
        "ia |ki |asistente|assistente|usuario|utilisateur|benutzer|nutzer|utente",
    ),
}

CUES = _IN_ASCII | _BEYOND_ASCII | _PHRASES
CREDENTIAL_CUES = frozenset(("token", "assignment", "connection", "private-key"))
INJECTION_CUES = frozenset(("marker", "cyrillic", "east-asian", "arabic-hindi", *_PHRASES))
DISGUISE_CUES = frozenset(CUES) - CREDENTIAL_CUES - INJECTION_CUES


class _CueSet:
    def __init__(self, cues: dict[str, str]) -> None:
        self._names = tuple(cues)

    @cached_property
    def _compiled(self) -> Any:
        compiled = re2.Set.SearchSet(byte_options())
        for name in self._names:
            compiled.Add(CUES[name].encode())
        compiled.Compile()
        return compiled

    def found_in(self, text: bytes) -> list[str]:
        found = self._compiled.Match(text)
        return [self._names[index] for index in found] if found else []


_ASCII_SET, _BEYOND_ASCII_SET, _PHRASE_SET = map(_CueSet, (_IN_ASCII, _BEYOND_ASCII, _PHRASES))


def cues_in(text: bytes, phrases: bool) -> list[str]:
    """The names of the cues in `text`, which must start with a line break."""
    found = _ASCII_SET.found_in(text)
    if not text.isascii():
        found += _BEYOND_ASCII_SET.found_in(text)
    if phrases:
        found += _PHRASE_SET.found_in(text)
    return found
