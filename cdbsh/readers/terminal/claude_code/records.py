"""The fields that we read of a record. msgspec skips the rest, which is most of the file."""

from typing import Any

from msgspec import Struct, field


class CacheWrites(Struct, gc=False):
    ephemeral_1h_input_tokens: Any = None
    ephemeral_5m_input_tokens: Any = None


class Tokens(Struct, gc=False):
    input_tokens: Any = None
    output_tokens: Any = None
    cache_read_input_tokens: Any = None
    cache_creation_input_tokens: Any = None
    cache_creation: CacheWrites | None = None
    iterations: "list[Tokens] | None" = None  # each time that a model ran for this response
    type: Any = None  # of an iteration
    model: Any = None  # of an iteration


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
    # Of a subagent.
    agent_id: Any = None
    resolved_model: Any = None
    total_tool_use_count: Any = None
    usage: Any = None
    # Of a file.
    file: FileRead | str | list[Any] | float | bool | None = None
    file_path: Any = None
    original_file: Any = None
    original_file_contents: Any = None
    structured_patch: Any = None
    # Of a command.
    interrupted: Any = None
    return_code_interpretation: Any = None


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
    version: Any = None
    git_branch: Any = None
    forked_from: Any = None
    timestamp: Any = None
    is_sidechain: bool | None = None
    # Of a message.
    message: Message | str | None = None
    origin: Any = None
    prompt_source: Any = None
    is_meta: bool | None = None
    is_compact_summary: bool | None = None
    is_api_error_message: bool | None = None
    prompt_cache_requested: Any = None
    # Of a tool's result.
    tool_use_result: ToolUseResult | str | list[Any] | float | bool | None = None
    tool_result_write_kind: Any = None
    tool_denial_kind: Any = None
    permission_decision: Any = None
    # Of other records.
    attachment: dict[str, Any] | None = None
    rendered: Any = None
    data: Progress | str | list[Any] | None = None
    parent_call_id: str | None = field(default=None, name="parentToolUseID")
    content: Any = None
    error: Any = None
    compact_metadata: dict[str, Any] | None = None
    microcompact_metadata: dict[str, Any] | None = None
    summary: Any = None
    ai_title: str | None = None
    custom_title: str | None = None
    worktree_session: Any = None
