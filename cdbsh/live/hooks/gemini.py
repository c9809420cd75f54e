"""Gemini CLI's hooks."""

from pathlib import Path
from typing import Any, ClassVar

from cdbsh.live.admission import records
from cdbsh.live.hooks.dialect import TIMEOUT_SECONDS, Coverage, Dialect, HookEvent, Json, Moment
from cdbsh.readers.common.messages.gemini_parts import BEFORE_ATTACHED_FILES, holds_a_snapshot
from cdbsh.readers.common.paths import gemini_home
from cdbsh.system import files


class GeminiDialect(Dialect):
    name = "gemini"
    title = "Gemini CLI"
    shell_tool = "run_shell_command"
    result_event = "AfterTool"
    next_step = "Start Gemini CLI again to load them."
    coverage = (
        Coverage(path="results of tools, failed commands", by="hooks", remark="a changed result reads as an error"),
        Coverage(path="@file", by="hooks", remark="the prompt is refused; only the gateway can mask it"),
        Coverage(path="what you type, !commands, GEMINI.md", by="gateway"),
    )
    # PreCompress is of no use: it comes before every request, whether or not a compression follows.
    moments: ClassVar[dict[str, Moment]] = {
        "BeforeAgent": "prompt",
        "BeforeTool": "call",
        "AfterTool": "result",
        "SessionEnd": "end",
    }

    def settings_file(self) -> Path:
        return gemini_home() / ".gemini" / "settings.json"

    def switch_that_is_off(self, settings: Json) -> str:
        match settings:
            case {"hooksConfig": {"enabled": False}}:
                return "hooksConfig.enabled"
        return ""

    def handler(self, moment: Moment, command: str) -> Json:
        # Exit code 1, as from a Python that cannot find us, would let the result through. 2 blocks it.
        guarded = f"{command} || exit 2" if moment == "result" else command
        return {"type": "command", "name": "cdbsh", "command": guarded, "timeout": TIMEOUT_SECONDS * 1000}

    def event(self, told: Json) -> HookEvent:
        event = super().event(told)
        prompt, _, attached = event.prompt.partition(f"\n{BEFORE_ATTACHED_FILES}")
        return event._replace(prompt=prompt, attached=attached, response=_for_the_model(event.response))

    def sample_response(self, output: str) -> Any:
        return {"llmContent": output, "returnDisplay": output}

    def refusal(self, event: HookEvent, reason: str) -> Json:
        return {"decision": "deny", "reason": reason}

    def has_just_compacted(self, event: HookEvent) -> bool:
        """No event says so, but the transcript does. Only what it has gained since the last look is read."""
        transcript, bookmark = Path(event.transcript), records.folder_of(event.session) / "bookmark"
        if not transcript.is_file():
            return False
        size, last_look = transcript.stat().st_size, records.read(bookmark).strip()
        start = min(int(last_look), size) if last_look.isdigit() else size
        gained = records.read(transcript, start)
        files.write(files.make_folder(bookmark.parent) / bookmark.name, b"%d\n" % (start + len(gained)), durable=False)
        return holds_a_snapshot(gained)


def _for_the_model(response: Any) -> Any:
    """Of a tool that failed, the model is given the error's message."""
    match response:
        case {"llmContent": content, "error": {"message": message}} if message != content:
            return [content, message]
        case {"llmContent": content}:
            return content
    return response


DIALECT = GeminiDialect()
