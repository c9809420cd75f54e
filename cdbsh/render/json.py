"""Results as JSON."""

from collections.abc import Iterable, Iterator
from typing import Any

from cdbsh.core.errors import CdbshError
from cdbsh.render.answers import Answer

_SCALARS = frozenset({str, int, float, bool, type(None)})


def json_line(result: object, error: CdbshError | None = None) -> bytes:
    import json  # slow to import

    answer = {} if result is None else as_data(result)
    if error:
        answer["error"] = {"code": error.code, "message": str(error)}
    return json.dumps(answer, check_circular=False).encode().replace(b"\x7f", b"\\u007f") + b"\n"


def as_data(value: Any) -> Any:
    """A result as what JSON can hold: each named tuple becomes an object."""
    if isinstance(value, Answer):
        return as_data(value.result)
    if hasattr(value, "_fields"):
        return _members(zip(value._fields, value, strict=True))
    if isinstance(value, dict):
        return _members(value.items())
    if isinstance(value, (list, tuple, Iterator)):
        return [as_data(item) for item in value]
    return value if type(value) in _SCALARS else str(value)


def _members(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    return {name: value if type(value) in _SCALARS else as_data(value) for name, value in pairs}
