"""Codex, which takes its address from the provider that its configuration names."""

import json
import os
import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from cdbsh.core.errors import CdbshError
from cdbsh.live.gateway.launching.plans import Launch, Rerouting, options, settings_in
from cdbsh.live.gateway.upstream import Upstream, only
from cdbsh.readers.common.paths import codex_home
from cdbsh.text.members import member

WITH_A_KEY = "https://api.openai.com/v1"
WITH_A_LOGIN = "https://chatgpt.com/backend-api/codex"
BUILT_IN = "openai"


def rerouting(arguments: Sequence[str]) -> Rerouting:
    overrides = list(options(arguments, "-c", "--config"))
    layers = _layers(arguments, [_override(option.value) for option in overrides])

    def setting(*names: str) -> Any:
        return next((value for layer in reversed(layers) if (value := member(layer, *names)) is not None), None)

    provider = str(setting("model_provider") or BUILT_IN)
    if "--oss" in arguments or "." in provider or (provider != BUILT_IN and not setting("model_providers", provider)):
        raise CdbshError("Codex's provider is not OpenAI or one of config.toml's, so it cannot be given a gateway")
    names = ("openai_base_url",) if provider == BUILT_IN else ("model_providers", provider, "base_url")

    def usual() -> Upstream:
        url = setting(*names) or (provider == BUILT_IN and os.environ.get("OPENAI_BASE_URL"))
        return only(str(url), f"Codex's {names[-1]}") if url else _by_login

    def through(url: str, _folder: Path) -> Launch:
        """The last override wins, and those after a subcommand may replace all that came before it."""
        at = overrides[-1].end if overrides else 0
        return Launch([*arguments[:at], "-c", f"{'.'.join(names)}={json.dumps(url)}", *arguments[at:]], {})

    return Rerouting(usual, through)


def _by_login(_path: str, headers: Mapping[str, str]) -> str:
    """A request says how it is logged in, so the file that holds the login is never opened."""
    return WITH_A_LOGIN if "ChatGPT-Account-ID" in headers else WITH_A_KEY


def _layers(arguments: Sequence[str], overrides: list[dict[str, Any]]) -> list[Any]:
    """The weakest first."""
    folder = codex_home()
    config = {} if "--ignore-user-config" in arguments else settings_in(folder / "config.toml", tomllib.loads)
    named = [layer["profile"] for layer in (config, *overrides) if "profile" in layer]
    named += [option.value for option in options(arguments, "-p", "--profile")]
    if not named:
        return [config, *overrides]
    own_file = settings_in(folder / f"{named[-1]}.config.toml", tomllib.loads)
    return [config, member(config, "profiles", str(named[-1])), own_file, *overrides]


def _override(text: str) -> dict[str, Any]:
    """`a.b=VALUE`, where a VALUE that is not TOML is a string."""
    name, _, spelled = text.partition("=")
    try:
        value = tomllib.loads(f"value = {spelled}")["value"]
    except ValueError:
        value = spelled.strip().strip("\"'")
    first, *inner = name.strip().split(".")
    for step in reversed(inner):
        value = {step: value}
    return {first: value}
