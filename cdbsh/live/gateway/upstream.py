"""Where requests go."""

from collections.abc import Callable, Mapping
from urllib.parse import urlsplit

from cdbsh.core.errors import UsageError

# Gives the base URL for a request's path and headers. Some agents have one for each way of logging in.
Upstream = Callable[[str, Mapping[str, str]], str]

LOOPBACK = "127.0.0.1"
LOOPBACK_NAMES = (LOOPBACK, "localhost", "::1")


def checked(url: str, source: str) -> str:
    """The URL is never quoted, since it might hold a key."""
    try:
        parts = urlsplit(url)
        is_sound = parts.scheme in ("http", "https") and bool(parts.hostname) and parts.port != 0
    except ValueError:
        is_sound = False
    if not is_sound or parts.query or parts.fragment or "@" in parts.netloc or any(map(str.isspace, url)):
        raise UsageError(f"{source} must be a URL such as https://api.anthropic.com, with no user name or query")
    return url.rstrip("/")


def only(url: str, source: str) -> Upstream:
    base = checked(url, source)
    return lambda _path, _headers: base
