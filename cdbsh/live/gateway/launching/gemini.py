"""Gemini CLI, which has an address for each way of logging in: with a key, with Google, and with Vertex AI."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from cdbsh.core.errors import CdbshError
from cdbsh.live.gateway.launching.plans import Launch, Rerouting, untrusted
from cdbsh.live.gateway.upstream import Upstream, checked
from cdbsh.readers.common.paths import gemini_home

KEY, LOGIN, VERTEX = "GOOGLE_GEMINI_BASE_URL", "CODE_ASSIST_ENDPOINT", "GOOGLE_VERTEX_BASE_URL"
_USUAL = {KEY: "https://generativelanguage.googleapis.com", LOGIN: "https://cloudcode-pa.googleapis.com"}
_ASSIGNMENT = re.compile(r"""^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*["']?([^\s"'#]*)""", re.MULTILINE)
_LOCATION = re.compile(r"/locations/([a-z0-9-]+)/")


def rerouting(arguments: Sequence[str]) -> Rerouting:
    file = _env_file()
    variables = dict(_ASSIGNMENT.findall(file.read_text(errors="replace")) if file else []) | dict(os.environ)
    _need_a_chosen_login(variables)

    def usual() -> Upstream:
        named = {name: checked(variables[name], name) for name in (KEY, LOGIN, VERTEX) if variables.get(name)}
        if file and not named.keys() <= os.environ.keys() and not _is_trusted(file, arguments):
            raise untrusted(file)
        return lambda path, _headers: _address(_USUAL | named, path)

    def through(url: str, _folder: Path) -> Launch:
        return Launch(list(arguments), dict.fromkeys((KEY, LOGIN, VERTEX), url))

    return Rerouting(usual, through)


def _address(addresses: Mapping[str, str], path: str) -> str:
    if path.startswith("/v1internal"):
        return addresses[LOGIN]
    if "/publishers/" not in path and "/locations/" not in path:
        return addresses[KEY]
    if VERTEX in addresses:
        return addresses[VERTEX]
    location = next(iter(_LOCATION.findall(path)), "global")
    if location == "global":
        return "https://aiplatform.googleapis.com"
    if location in ("us", "eu"):
        return f"https://aiplatform.{location}.rep.googleapis.com"
    return f"https://{location}-aiplatform.googleapis.com"


def _need_a_chosen_login(variables: Mapping[str, str]) -> None:
    """With none chosen it guesses from its environment, where an address makes it guess one that it then rejects."""
    file = gemini_home() / ".gemini" / "settings.json"
    settings = (one.read_text(errors="replace") for one in (file, Path(".gemini", "settings.json")) if one.is_file())
    is_other = "true" in (variables.get("GOOGLE_GENAI_USE_GCA"), variables.get("GOOGLE_GENAI_USE_VERTEXAI"))
    if variables.get("GEMINI_API_KEY") and not is_other and not any('"selectedType"' in text for text in settings):
        choice = json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}})
        raise CdbshError(
            f"Gemini CLI takes a gateway only once a login is chosen; use its /auth, or put {choice} in {file}"
        )


def _env_file() -> Path | None:
    """It loads only the first that it finds."""
    folders = (Path.cwd(), *Path.cwd().parents, gemini_home())
    candidates = (folder / name for folder in folders for name in (".gemini/.env", ".env"))
    return next((file for file in candidates if file.is_file()), None)


def _is_trusted(file: Path, arguments: Sequence[str]) -> bool:
    is_the_persons = file.parent in (gemini_home(), gemini_home() / ".gemini")
    return is_the_persons or os.environ.get("GEMINI_CLI_TRUST_WORKSPACE") == "true" or "--skip-trust" in arguments
