"""What a leaf of a transcript is for, judged by its key and its shape."""

import re
from binascii import a2b_base64

from cdbsh.image.records.nodes import Node
from cdbsh.text.pictures import picture_type

_ID_ENDINGS = (b"_id", b"Id", b"ID", b"Uuid", b"UUID")
_FRAME_KEYS = frozenset(
    b"type subtype role name tool toolName status source model cwd gitBranch version timestamp slug userType"
    b" entrypoint media_type mimeType mime stop_reason uuid".split()
)
_SIGNATURE_KEYS = frozenset(
    b"signature thinkingSignature thoughtSignature thought_signature encrypted_content encryptedContent"
    b" reasoningEncryptedContent reasoningOpaque".split()
)
_BASE64 = re.compile(rb"(?:data:image/\w+;base64,)?([\w+/-]{40,}+=*)")
_SHORTEST_PICTURE = 32
_SHORTEST_SIGNATURE = 100


def name_of(leaf: Node) -> bytes:
    """What a value is called: its key, or the name beside it in a list of headers or variables."""
    return (leaf.beside(b"name") or leaf.beside(b"key")) if leaf.key == b"value" else leaf.key


def is_id(node: Node) -> bool:
    return node.key == b"id" or node.key.endswith(_ID_ENDINGS)


def is_content(leaf: Node) -> bool:
    """Whether a leaf may be a page's text, and is not part of the frame that holds a record together."""
    if leaf.form in ("name", "number") or not leaf.text:
        return False
    return b" " in leaf.text or not (leaf.key in _FRAME_KEYS or is_id(leaf))


def is_attachment(leaf: Node) -> bool:
    """Whether a leaf claims to be an encoded file, which no cut would leave readable."""
    return (leaf.key == b"data" or leaf.text.startswith(b"data:")) and b" " not in leaf.text


def picture_in(leaf: Node) -> bytes | None:
    """The real picture that a leaf is: a file, base64, or a data URL."""
    data = leaf.text
    if encoded := _BASE64.fullmatch(data):
        try:
            data = a2b_base64(encoded[1])
        except ValueError:
            return None
    elif leaf.form != "text":
        return None
    return data if picture_type(data) else None


def is_opaque(leaf: Node) -> bool:
    """A picture, or a provider's seal on the model's thinking: no text, and any change would ruin it."""
    if len(leaf.text) >= _SHORTEST_SIGNATURE and (leaf.key in _SIGNATURE_KEYS or _is_redacted_thinking(leaf)):
        return _BASE64.fullmatch(leaf.text) is not None
    return len(leaf.text) >= _SHORTEST_PICTURE and picture_in(leaf) is not None


def _is_redacted_thinking(leaf: Node) -> bool:
    return leaf.key == b"data" and leaf.beside(b"type") == b"redacted_thinking"
