"""The tokens of a response, in the words of Anthropic's API, of either of OpenAI's, or of Gemini's."""

from typing import Any, NamedTuple

from cdbsh.readers.common.content import count
from cdbsh.text.members import member


class TokenCounts(NamedTuple):
    """The fields are as in `Turn`."""

    input: int
    output: int
    cache_read: int
    cache_write: int
    hour_cache_write: int


def token_counts(usage: Any) -> TokenCounts:
    """Anthropic counts the cached tokens beside the input, and the others within it."""
    details = input_details(usage)
    read = _first(details, "cached_tokens") or _first(usage, "cache_read_input_tokens", "cachedContentTokenCount")
    written = _first(details, "cache_write_tokens") or _first(usage, "cache_creation_input_tokens")
    sent = _first(usage, "prompt_tokens", "input_tokens", "promptTokenCount")
    has_cached_within = details is not None or bool(_first(usage, "prompt_tokens", "promptTokenCount"))
    answered = _first(usage, "completion_tokens", "output_tokens", "candidatesTokenCount")
    return TokenCounts(
        input=max(sent - read - written, 0) if has_cached_within else sent,
        output=answered + _first(usage, "thoughtsTokenCount"),
        cache_read=read,
        cache_write=written,
        hour_cache_write=_first(member(usage, "cache_creation"), "ephemeral_1h_input_tokens"),
    )


def input_details(usage: Any) -> Any:
    return member(usage, "prompt_tokens_details") or member(usage, "input_tokens_details")


def _first(holder: Any, *names: str) -> int:
    return next(filter(None, (count(member(holder, name)) for name in names)), 0)
