"""The fields that we read of a record. msgspec skips the rest, which is most of the file."""

from typing import Any

from msgspec import Struct, field


class Tokens(Struct, gc=False):
    input_tokens: Any = None
    output_tokens: Any = None
    cache_read_input_tokens: Any = None
    cache_creation_input_tokens: Any = None


class Message(Struct, gc=False):
    content: str | list[dict[str, Any]] | None = None
    id: str | None = None
    model: str | None = None
    usage: Tokens | None = None


class FileRead(Struct, gc=False, rename="camel"):
    file_path: Any = None
    start_line: Any = None
    total_lines: Any = None


class ToolUseResult(Struct, gc=False, rename="camel"):
    """Any tool may put anything under these names, so their types are checked where they are used."""

    type: Any = None
    agent_id: Any = None
    file_path: Any = None
    original_file: Any = None
    original_file_contents: Any = None
    file: FileRead | str | list[Any] | float | bool | None = None


class Progress(Struct, gc=False, rename="camel"):
    type: str | None = None
    agent_id: str | None = None
    message: "LogRecord | str | None" = None


class LogRecord(Struct, gc=False, rename="camel"):
    type: str
    subtype: str | None = None
    uuid: str | None = None
    parent_uuid: str | None = None
    session_id: str | None = None
    agent_id: str | None = None
    cwd: str | None = None
    timestamp: Any = None
    is_sidechain: bool | None = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    message: Message | str | None = None
    tool_use_result: ToolUseResult | str | list[Any] | float | bool | None = None
    attachment: dict[str, Any] | None = None
    data: Progress | str | list[Any] | None = None
    parent_call_id: str | None = field(default=None, name="parentToolUseID")
    content: Any = None
    error: Any = None
    compact_metadata: dict[str, Any] | None = None
    microcompact_metadata: dict[str, Any] | None = None
    summary: Any = None
    ai_title: str | None = None
    custom_title: str | None = None
