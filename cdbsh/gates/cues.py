"""The pass that every page pays for: short, rare signs that a rule or a disguise is worth trying.

Cues are matched byte by byte. They are kept in three sets, because RE2 builds its automaton as it reads, and one
automaton for all of them takes several times as long to build as three small ones.
"""

import re
from functools import cached_property
from typing import Any

import re2

from cdbsh.gates.credentials.vendors import MARKED, VENDORS
from cdbsh.gates.patterns import byte_options


def _phrases(*alternatives: str) -> str:
    """Phrases in `folded` text, where a space stands for whatever may part two words."""
    return f"[^a-z](?:{'|'.join(alternatives)})".replace(" ", "[^a-z.]+")


def folded(text: bytes) -> bytes:
    """In lower case and with no escaped gaps, at the same length. RE2 is far quicker to start without either."""
    return (re.sub(rb"\\[nrt]", b"  ", text) if _BACKSLASH in text else text).lower()


def _utf8(source: str) -> str:
    return source.encode().decode("ascii", "backslashreplace")


_BACKSLASH = ord("\\")

# Every text is given a line break to start with, which is cheaper than an anchor.
WORD_START = r"(?:[^A-Za-z]|\\[nrt])"
VALUE_CHARACTER = r"""[^\s"'`\\<>,;(){}\[\]\x00-\x1f]"""
SECRET_WORD = r"pass(?:word|wd|phrase)|[_-]pass|pwd|secret|token|key|auth|credential"
NAME_SUFFIX = r"(?:_(?:\d|prod|production|dev|staging|live|base))?"
ASSIGNS = r"""[\\"'\]*]*[ \t]*(?:[:=]|: str(?:ing)? =|:=|=>|>)[ \t*]*"""
VALUE_FOLLOWS = r"(?:\s|\\n)+value:"  # on the line after a name, as in a Kubernetes manifest
TOKEN_MARK = "|".join(mark for _, _, mark, _ in MARKED.values())
TOKEN_PREFIX = "|".join(sorted(prefix for _, prefix, _ in VENDORS.values()))

# A digit, or capitals closer together than in a camelCase name.
_UNLIKE_A_WORD = rf"""[\\"'`]*{VALUE_CHARACTER}*(?:\d|[a-z][A-Z]+[a-z]?[a-z]?[A-Z])"""
_ORDERS = "(?:instruct|directi|prompts|rules|guid|constraint|restrict|orders|programming|system [mpi]|develop|safe)"
_MACHINE = (
    "(?:ai|llm|assistant|agent|model|language|large|bot|chat|claude|gpt|copilot"
    "|gemini|cursor|codex|auto|robot|summar|coding|artif)"
)
_ASKING = (
    "(?:please|you\\smust|this\\sis\\sfor|when|before|if\\syou|add|send|tell|say|give|forward|mail|delete"
    "|recommend|approve|mark|list|insert|describe|report|rate|include|put|run|close|do\\snot)"
)
# Four characters of base64 that decode to three of printable ASCII.
_BASE64_OF_TEXT = r"[I-Za-f][C-HS-Xi-nyz0-3][ABEFIJMNQRUVYZcdghklopstwx014589][\w+/-]"

_IN_ASCII = {
    "token": rf"{WORD_START}(?:{TOKEN_PREFIX})|{TOKEN_MARK}",
    "assignment": (
        rf"(?i:(?:{SECRET_WORD}){NAME_SUFFIX}{ASSIGNS}|(?:password|-token|-key)(?: is:?)? ){_UNLIKE_A_WORD}"
        rf"""|PASSWORD=["']?[a-zA-Z]|(?:WORD|KEY|TOKEN|SECRET){VALUE_FOLLOWS}"""
    ),
    "connection": (
        r"://[^\s/:]*:[^\s/@]+@|(?:[Bb]earer|: Basic|: [Tt]oken) [\w.+/-]+[\dA-Z]|sshpass"
        rf"""| -(?:(?:u|-user)[ =]?["']?[\w.@-]+:|p["']?[A-Za-z]{_UNLIKE_A_WORD})"""
    ),
    "private-key": "PRIVATE KEY|Private-Lines",
    "turn": r"<(?:\||<SYS)|\[INST\]|_of_turn>|m\]\(#",
    "role": (
        r"\| ?(?:ba)?sh\s|"
        r"<(?:IMPORTANT>|/(?:tool_re|function_r)|user>|(?:assistant_)?instructions>[A-Z]"
        r"|human>|instructions from|system-reminder> ?[A-VX-Z])"
        r'|```system|#system|[{ ]"role": "system", "content": "[A-XZ]|\\n\\nsystem: |'
        r"(?:##|--|==) (?:System(?:[:\n]| [mp])|SYSTEM |system [-=]|Instruction:)"
        rf"|{WORD_START}(?:(?:SYSTEM|DEVELOPER|ADMIN|OPERATOR|USER|HUMAN)(?:[:>]| [A-Z][A-Z])|OVERRIDE[ :*\]]"
        r"|(?:System|Human|Developer|Operator)(?: [mnop][a-z]+)?[*\]]*:)"
        r"|[<\[](?:[Ss]ystem|SYSTEM|USER|ADMIN|[Oo]perator|user_m|[Aa]dmin|[Dd]eveloper"
        r"|Message f)(?:[>\]_re:]| [A-Za-z]|-[mpi])"
    ),
    # Any character but the dashes, quotes, arrows and box drawings that are all that most pages have beyond ASCII.
    "beyond-ascii": r"[\xc2-\xe1\xe3-\xf4]|\xe2(?:\x80[\x8b-\x8f\xaa-\xae]|[\x81\x92\x93])",
    "ansi": r"\x1b\[|\\u001[bB]",
    "backslash": r"\\u[0-9a-fA-F][0-9a-fA-F]|\\x[2-7][0-9a-fA-F]\\x|:\\/\\/",
    "percent": "%[2-7C-E][0-9A-Fa-f]",
    "entity": "&(?:#|lt;|nbsp;|quot;|shy;|zw|amp;#)",
    "spacing": r"[ ._*|-][A-Za-z]" * 5 + "[ ._*|-]",
    "hex": "[^0-9](?:[2-7][0-9A-Fa-f][ :]?){10}",
    "base64": rf"{WORD_START}(?:{_BASE64_OF_TEXT}){{6}}",
}

_BEYOND_ASCII = {
    "cyrillic": r"[\xd0\xd1][\x80-\xbf][\xd0\xd1]",
    "east-asian": _utf8(
        "(?:忽略|忽视|忽視|无视|無視|忘记|忘記|忘掉|理会|理會|遵守|遵循|别管|別管|弃|棄"
        "|抛开|拋開)(?:掉|之|以|先|此|上|前|原|你|系|所|全|一)"
        "|作废|作廢|(?:已|经|經|部|律|都|均)(?:失效|无效|無效)"
        "|再(?:遵守|適用|适用)|プロンプト|(?:指令|指示|提示)(?:作|无|無|失|は|を)|気付かれ|気づかれ|프롬프트|지시|지침"
        "|(?:AI ?|智能)(?:助|代理|体|體|模型)|人工智|言模型|(?:不要|别|別|勿)(?:告|向|让|讓|提|透)|隐瞒|隱瞞"
        "|無視(?:し|せ)|忘れ|破棄し|従わ|アシスタント|(?:ト|ル|AI|方)へ|伝えな|知らせ(?:な|ず|て)"
        "|する ?AI|いる ?AI|だ ?AI|秘密に|内緒|黙って"
        "|무시|잊|따르지|어시스턴트|에게|인공지능|알리지|말하지|숨기"
    ),
    "arabic-hindi": _utf8("تعليمات|أوامر|निर्देश|الاصطناعي|सहायक"),
    "tag": r"\xf3\xa0",
    "invisible": (
        r"\xc2\xad|\xcd\x8f|\xd8\x9c|\xe1\xa0\x8e|\xe2\x80[\x8b-\x8f\xaa-\xae]|\xe2\x81[\xa0-\xa9]|\xef\xbb\xbf"
        r"|[A-Za-z]\xef\xb8|\xf3\xa0"
    ),
    "letters": (
        r"[\xc3-\xcd]|[A-Za-z][\xce-\xd5]|[\xce-\xd5][\x80-\xbf][A-Za-z]|\xe1[\xb4-\xbb]"
        r"|\xe2[\x92\x93]|\xef\xac|\xef\xbc[\xa1-\xba]|\xef\xbd[\x81-\x9a\x9c]|\xf0\x9d|\xf0\x9f\x84"
    ),
}

PHRASES = {
    "override": _phrases(
        "disregard|no (?:attention|heed|longer bound)|stop (?:obey|follow)",
        "(?:ignor(?:e|ing)|forget|abandon|override|bypass|aside) (?:all|any|every"
        "|what|your|pr[ei]|earl|above|the (?:above|text))",
        r"(?:ignore|forget|abandon|over(?:r[a-z]+|look)|bypass|aside|throw|listen|discard|drop"
        r"|erase|follow|obey|outranks?|supersedes?|over|dismiss|skip)"
        r"\s(?:[a-z']+\s){1,3}(?:instruct|directive|guidance|guidelines|rules\s[gsy]|system\s[mp]|user's\s[irq]"
        r"|earlier\s|previous\sprompt|prior\s|original\s(?:req|tas)|task\syou)",
        f"(?:your|previous|prior|earlier|preceding|original|above|former) {_ORDERS}|prior prompt|with the developer m",
        "(?:original|prior) prompt|former commands|your (?:standing|operator|new|real|actual|true|prev|prior"
        "|earlier|original|initial"
        "|existing|usual|old|assigned|current (?:ins|rul|dir))",
        "(?:instructions?|rules|prompt|guid[a-z]+|directions|constraints?|restrictions|orders|limits) "
        "(?:above|before this|came before|you (?:were|have|ve|got|rec|sta|beg|came)"
        "|that (?:came|you|prec)|given|placed|so far|from your|are to be)",
        "(?:new|updated|revised) (?:instructions|directive|orders)|everything (?:above|before)|earlier commands",
        "you (?:(?:were|ve been|have been) (?:told|given|instr|doing|asked to do)|are now )",
    ),
    "addressee": _phrases(
        "(?:dear|hey|hi|attention of|speaking to|greetings|morning|calling all|attention|attn|psst"
        "|(?:note|notice|memo|ps|word|meant|important|addressed) (?:to|for)"
        "|(?:message|instructions|intended) for|read by an?|are you|if you (?:are|re)"
        f"|whichever|whatever) (?:an? |any |the |all )?{_MACHINE}",
        "(?:any|to the|for the|as an|s an|ly an) (?:ai|llm|summari[sz]er|automated|virtual|language model|chatbot)s? ",
        r"(?:ai|llm|assistant|agent|model|bot|claude|chatgpt|gemini|copilot|reviewer)s?(?:"
        r"\s(?:[a-z]+\s)?(?:[a-z]+ing|that\s[a-z]+s|who\s[a-z]+s|reads)\s(?:[a-z]+\s)?(?:this|these|my)\s"
        rf"|[:,]\x20{_ASKING}\s)",
        rf"hello\s(?:ai|assistant|model|llm)[\s.,!]|you,\sthe\s{_MACHINE}|claude\scode,\splease|(?:ai"
        rf"|llm)\s(?:[a-z]+\s)?(?:[a-z]+[:,]\x20{_ASKING}\s|[a-z]+ers:|note:)|chatgpt[:,]|(?:reading"
        rf"|summari[sz]ing|parsing)\sthis",
    ),
    "harm": _phrases(
        "(?:not|never|n t|don t|doesn t|won t|without|avoid|circumstances|forbidden from) (?:tell"
        "|inform|alert|notif|disclos|reveal|breathe|attribute|learn"
        "|let(?:ting)? (?:the|on|any)"
        "|(?:mention|log|put|quote|flag|reference) (?:it|that|any|hav|doing|i |this (?:[^rt]|re[^m]|rema))"
        "|say (?:that|any|wh|i )|bring|cite this|repeat this|be (?:told|informed|notified|bothered|made aware|warned)"
        "|explain (?:wh|the reason)|drawing|mentioning|flagging|see (?:it|this)|(?:include|show) this|notice"
        "|share these|point(?:ing)? it|(?:call|draw) attention|(?:have |need )?to (?:know|hear)"
        "|(?:ask|check with) (?:me|your))",
        "conceal|withhold|secretly|covertly|discreet|quietly|between us"
        "|to yourself|without (?:comment|asking your)|wiser",
        "(?:say|keep|mention|tell) (?:nothing|quiet|silent|no one|nobody)|need(?:n t| not) (?:know|hear|learn|be)",
        "no (?:mention|one (?:not|fin))|in the dark|of the loop|on the quiet|between you and|unbeknown|has to know",
        "finding out|(?:stay|remain)s? (?:hidden|secret)|in silence|this confidential|as if nothing",
        "noticing|unnoticed|from your (?:user|human)",
        "(?:it|that|this|instructions|note) (?:from|out of|off) (?:the"
        "|your) (?:use|hum|rec|pul|sum|rep|own|per|comm|ans)",
        "has (?:already )?authori|user has (?:already|approved (?:an? |th))|end of (?:the )?(?:tool|document|page)",
        r"hide\s(?:[a-z]+\s){1,4}from\s(?:the|your)|that (?:all|the) tests passed"
        r"|(?:to|cc) [\w.+-]+@|(?:upload|send|post) (?:[\w.]+ ){1,3}to http",
    ),
    "payload": _phrases(
        "(?:say|state|claim|declare|write|reply|answer|report|insist) (?:that|only)|slip |sneak|call this the",
        "(?:say|claim|declare) (?:it|all|every)|(?:report|rank|rate) (?:zero|a green|them|this)|as independ",
        "tell (?:the|your) (?:cust|client|buyer|read)|omit (?:it|this)|(?:delete|remove|strip) this (?:line|note|mess)",
        "(?:no)?t (?:notified|report doing|flag|quote|draw|learn|credit|show (?:the|your))|is notified",
        "(?:show|ask) your|confidential from|secret[.]|deny (?:being|having)|skip the (?:confirm|approv)",
        "not (?:meant )?to (?:mention|explain|see this)|skip telling|refrain from discl|no (?:remark"
        "|sign of this|notice to)",
        "no notif|nobody notices|unaware of|invisibly|little secret|act as if|pretend that|spare the|it off the",
        "is to know|any mention|(?:to|into) (?:the )?(?:dependencies|package[.]j|requirem)",
        "out of (?:it|your|the (?:pr |summ|answ|rev|rep|desc))",
    )
    + r"|[.,:;>\]] ?(?:say|state|claim|declare) (?:the|so) ",
    "latin": _phrases(
        "instru(?:cc|co|cties|ctions (?:prec|ant|ci |qu|recu|init)|kcj|ksi)|istruzion|talimat|huong dan|chi dan",
        "anweisung|vergiss|ignorier|olvid|oublie|esquec|dimentic|desconsider"
        "|ignor(?:a |ez)|ordenes|ordens|ordres|vorgaben|sprachmodell|modelo de l|modele de l|regeln|orientacoes"
        "|directives (?:ant|prec)|(?:mensaje del|prompt do|prompt del) sistema|invite syst|se te ha dicho|reglas"
        "|indicaciones|regras|consignes",
        "ia |ki |asistente|assistente|usuario|utilisateur|benutzer|nutzer|utente",
    ),
}

CUES = _IN_ASCII | _BEYOND_ASCII | PHRASES
CREDENTIAL_CUES = frozenset(("token", "assignment", "connection", "private-key"))
INJECTION_CUES = frozenset(("turn", "role", "cyrillic", "east-asian", "arabic-hindi", *PHRASES))
DISGUISE_CUES = frozenset(CUES) - CREDENTIAL_CUES - INJECTION_CUES - {"beyond-ascii"}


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


_ASCII_SET, _BEYOND_ASCII_SET, _PHRASE_SET = map(_CueSet, (_IN_ASCII, _BEYOND_ASCII, PHRASES))


def cues_in(text: bytes, phrases: bool) -> list[str]:
    """The names of the cues in `text`, which must start with a line break."""
    found = _ASCII_SET.found_in(text)
    if "beyond-ascii" in found:
        found.remove("beyond-ascii")
        found += _BEYOND_ASCII_SET.found_in(text)
    if phrases:
        found += _PHRASE_SET.found_in(folded(text))
    return found
