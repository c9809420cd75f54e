"""A name apart from its value: in another field of a record, over a column, or as the kind of a manifest."""

from collections.abc import Iterator

from cdbsh.gates.credentials.names import KEY_WORD, PASSWORD_WORD, as_named, kind_of
from cdbsh.gates.credentials.reading import (
    LINE_REACH,
    LONGEST_VALUE,
    UNLIKE_A_WORD,
    Candidate,
    CredentialRule,
    Judged,
    group,
    value_at,
)
from cdbsh.gates.credentials.values import Confidence, as_key, as_password, decoded, is_dummy, is_literal
from cdbsh.gates.patterns import BREAK, LINE_NUMBER, Match, Pattern

_RECORD_REACH = 400
_RECORD_START = Pattern(rf"(?s).*(?:\}}|/>|[Vv]alue\W|{BREAK}{LINE_NUMBER}(?: *- |{BREAK}))")
_RECORD_END = Pattern(r"[^{}<>]*[}>]")
_FIELD_NAME = Pattern(rf"""[\w.-]*(?:{PASSWORD_WORD}|{KEY_WORD})[\w.-]*(?:["'<\\\n]|\r)""")
_SAID_TO_BE_SECRET = Pattern(
    r'SecureString|sensitive\\*"? *[:=] *true|keyName|vault\.azure\.net/secrets/|httpOnly\\*": *true'
)


def _field(text: bytes, match: Match) -> Iterator[Judged]:
    value = value_at(text, match.start(1))
    if not as_password(value.text) and b"-" not in value.text:
        return
    before = text[max(0, match.start() - _RECORD_REACH) : match.start()]
    rest = _RECORD_END.match(text, value.end, value.end + _RECORD_REACH)
    earlier = _RECORD_START.match(before)
    record = before[earlier.end() if earlier else 0 :] + (rest[0] if rest else b"")
    if _SAID_TO_BE_SECRET.search(record):
        yield value, as_password(value.text)
    for name in _FIELD_NAME.matches(record):
        if kind_of(name[0][:-1]) != "maybe-key" and not as_key(name[0][:-1]):
            yield value, as_named(name[0][:-1], value, text)


_LINE = Pattern(rf"{LINE_NUMBER}((?:[^\r\n\\]|\\[^nr])*)(?:\\r)?(?:{BREAK}|$)")
_HEADER_START = Pattern(rf"(?s).*{BREAK}")
_CELLS = {
    b"|": Pattern(r"([^|]*)(?:\||$)"),
    b",": Pattern(r'((?:"[^"]*"|[^,])*)(?:,|$)'),
    b"\t": Pattern(r"([^\t]*)(?:\t|$)"),
    b" ": Pattern(r" *((?:[^ ]| [^ ])*)(?:  +|$)"),
}
_COLUMN = "(?i:password|secret|token|[ _]key)"
_HEADER = Pattern(
    rf"""{_COLUMN}(?: *\||"?[,\t]"?\w)|(?:[,\t_]"?|\| ){_COLUMN}"?{BREAK}|ccess key\r?{BREAK}"""
    rf"|  (?:PASSWORD|TOKEN|SECRET|Password)(?:  |{BREAK})"
)
_HEADING = Pattern(r"[\w*#/().-]{0,32}$")
_RULING = Pattern(r"[ |+:=-]+$")


def _column(text: bytes, match: Match) -> Iterator[Judged]:
    reach = max(0, match.start() - LINE_REACH)
    earlier = _HEADER_START.match(text, reach, match.start())
    header = _LINE.match(text, earlier.end() if earlier else reach, match.end() + LINE_REACH)
    if header is None:
        return
    cells = next((cells for separator, cells in _CELLS.items() if separator in header[1]), _CELLS[b" "])
    if cells is _CELLS[b" "] and not match[0].startswith(b"  "):
        return
    names = [cell.text.replace(b" ", b"_") for cell in _cells(cells, header)]
    if not all(map(_HEADING.match, names)):
        return
    secret_columns = [column for column, name in enumerate(names) if kind_of(name) in ("password", "secret", "key")]
    row = header
    while secret_columns and (row := _LINE.match(text, row.end(), row.end() + LONGEST_VALUE)) and row[1]:
        if _RULING.match(row[1]):
            continue
        values = _cells(cells, row)
        if len(values) != len(names) or _HEADER.search(row[0]):
            return
        yield from ((values[column], as_named(names[column], values[column], text)) for column in secret_columns)


def _cells(cells: Pattern, line: Match) -> list[Candidate]:
    found = []
    for cell in cells.matches(line[1]):
        content = cell[1].strip(b' "`')
        start = line.start(1) + cell.start(1) + cell[1].find(content)
        if cell[0]:
            found.append(Candidate(start, start + len(content), content))
    return found


_MANIFEST_REACH = 16384
_MANIFEST_EDGE = Pattern(rf"apiVersion|{BREAK}---")
_LAST_EDGE = Pattern(f"(?s).*(?:{_MANIFEST_EDGE.source})")
_DATA = Pattern(r'(?:\b|\\n)(?:data|stringData)\\*"?: *(?:\{|\r|\n|\\+n)')
_DATA_END = Pattern(r'(?:\b|\\n)(?:kind|metadata|type|immutable)\\*"?:|\}')
_ENTRY = Pattern(r'[\w.-]\\*"?: *()[^\s|>]')


def _manifest(text: bytes, match: Match) -> Iterator[Judged]:
    first, last = max(0, match.start() - _MANIFEST_REACH), match.end() + _MANIFEST_REACH
    before, after = _LAST_EDGE.match(text, first, match.start()), _MANIFEST_EDGE.search(text, match.end(), last)
    start, end = before.end() if before else first, after.start() if after else last
    while data := _DATA.search(text, start, end):
        data_end = _DATA_END.search(text, data.end(), end)
        start = data_end.start() if data_end else end
        for entry in _ENTRY.matches(text, data.end(), start):
            value = value_at(text, group(entry).start)
            yield value, _as_stored(value.text)
    yield Candidate(end, end, b""), None  # all of this manifest has been read


def _as_stored(value: bytes) -> Confidence:
    """Every value of a Secret is one, unless it is plainly a stand-in."""
    plain = decoded(value)
    if len(value) < len(b"YXBw") or not is_literal(value) or value.startswith(b"{") or is_dummy(plain):
        return None
    return "sure" if as_password(plain) else "weak"


RULES = (
    CredentialRule(
        "secret-field",
        marker=rf"""(?:(?i:value)|default|result|<string)[\\"']* *[:=>] *(){UNLIKE_A_WORD}""",
        read=_field,
        fires=[
            "- name: DB_PASSWORD\n  value: «<pw>»\n- name: DB_HOST\n  value: db",
            '<add key="MailApiKey" value="«<32>»" />',
            '{"db": {"sensitive": true, "type": "string", "value": "«<pw>»"}}',
            '{"value": "«<pw>»", "name": "smtp_password"}',
        ],
        passes=[
            "- name: DB_PASSWORD\n  valueFrom: {}\n- name: BUILD\n  value: <20>",
            '<input name="csrf_token" value="<40>">',
        ],
    ),
    CredentialRule(
        "secret-column",
        marker=_HEADER.source,
        read=_column,
        fires=[
            "| User | Password |\n|---|---|\n| ana | «<pw>» |\n| bo | «<chosen>» |",
            "Name,Secret access key\nci,«<40b64>»",
            "USER   PASSWORD   ROLE\nana    «<pw>»   owner",
        ],
        passes=["| Field | Password |\n|---|---|\n| <pw> | required |"],
    ),
    CredentialRule(
        "kubernetes-secret",
        marker=r'kind\\*"?: *\\*"?Secret\b',
        read=_manifest,
        reads_ahead=True,
        fires=["apiVersion: v1\ndata:\n  a: «<encoded>»\n  b: «c2hvcA==»\nkind: Secret\nmetadata:\n  name: shop"],
        passes=[
            "kind: Secret\nstringData:\n  a: changeme\n  b: ${B}",
            "kind: Secret\n---\nkind: ConfigMap\ndata:\n  a: <encoded>",
        ],
    ),
)
