"""The usage of a response, in the words of Anthropic's API, of either of OpenAI's, or of a router in front of them."""

from collections.abc import Iterator, Mapping
from typing import Any

from cdbsh.core.events import Usage
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.readers.common.messages.token_counts import input_details, token_counts
from cdbsh.text.members import member

_SECONDS = {"5m": 300, "30m": 1800, "1h": 3600, "12h": 43_200, "24h": 86_400}
_SHORTEST_UNIQUE_ID = 16  # local servers and mocks number their responses, so those ids recur in other logs


def api_usage(maker: EntryMaker, turn_id: str, response: Mapping[str, Any], request: Any = None) -> Iterator[Usage]:
    used = response["usage"]
    *tokens, hour_cache_write = token_counts(used)
    response_id = str(response.get("id") or "")
    return maker.usage(
        turn_id,
        response.get("model") or member(request, "model"),
        *tokens,
        hour_cache_write=hour_cache_write,
        cache_seconds=_SECONDS.get(str(_lifetime(response, request)), 0),
        usd=used.get("cost"),
        response_id=response_id if len(response_id) >= _SHORTEST_UNIQUE_ID else "",
    )


def _lifetime(response: Mapping[str, Any], request: Any) -> Any:
    for lifetime in ("1h", "5m"):
        if member(response, "usage", "cache_creation", f"ephemeral_{lifetime}_input_tokens"):
            return lifetime
    for side in (response, request):
        if lifetime := member(side, "prompt_cache_options", "ttl"):
            return lifetime
    # OpenAI's models that charge for writes keep them this long. A router, which gives a cost, may serve any model.
    if member(input_details(response["usage"]), "cache_write_tokens") is not None and "cost" not in response["usage"]:
        return "30m"
    return member(response, "prompt_cache_retention") or member(request, "prompt_cache_retention")
