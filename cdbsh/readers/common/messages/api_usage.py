"""The usage of a response, in the words of Anthropic's API, of either of OpenAI's, or of a router in front of them."""

from collections.abc import Iterator, Mapping
from typing import Any

from cdbsh.core.events import Usage
from cdbsh.readers.common.entries import EntryMaker
from cdbsh.text.members import member

_SECONDS = {"5m": 300, "30m": 1800, "1h": 3600, "12h": 43_200, "24h": 86_400}
_SHORTEST_UNIQUE_ID = 16  # local servers and mocks number their responses, so those ids recur in other logs


def api_usage(maker: EntryMaker, turn_id: str, response: Mapping[str, Any], request: Any = None) -> Iterator[Usage]:
    used = response["usage"]
    details = used.get("prompt_tokens_details") or used.get("input_tokens_details")
    response_id = str(response.get("id") or "")
    return maker.usage(
        turn_id,
        response.get("model") or member(request, "model"),
        used.get("prompt_tokens") or used.get("input_tokens"),
        used.get("completion_tokens") or used.get("output_tokens"),
        member(details, "cached_tokens") or used.get("cache_read_input_tokens"),
        member(details, "cache_write_tokens") or used.get("cache_creation_input_tokens"),
        with_cached="prompt_tokens" in used or details is not None,
        hour_cache_write=member(used, "cache_creation", "ephemeral_1h_input_tokens"),
        cache_seconds=_SECONDS.get(str(_lifetime(response, request, details)), 0),
        usd=used.get("cost"),
        response_id=response_id if len(response_id) >= _SHORTEST_UNIQUE_ID else "",
    )


def _lifetime(response: Mapping[str, Any], request: Any, details: Any) -> Any:
    for lifetime in ("1h", "5m"):
        if member(response, "usage", "cache_creation", f"ephemeral_{lifetime}_input_tokens"):
            return lifetime
    for side in (response, request):
        if lifetime := member(side, "prompt_cache_options", "ttl"):
            return lifetime
    # OpenAI's models that charge for writes keep them this long. A router, which gives a cost, may serve any model.
    if member(details, "cache_write_tokens") is not None and "cost" not in response["usage"]:
        return "30m"
    return member(response, "prompt_cache_retention") or member(request, "prompt_cache_retention")
