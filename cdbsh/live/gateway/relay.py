"""Passing one request to the upstream, and its response back as it comes."""

from collections.abc import Collection
from dataclasses import dataclass, field
from functools import cache
from urllib.request import getproxies, proxy_bypass

import aiohttp
from aiohttp import web
from multidict import CIMultiDict, MultiMapping
from yarl import URL

from cdbsh.live.gateway.records.ledger import Ending
from cdbsh.live.gateway.upstream import LOOPBACK_NAMES, Upstream
from cdbsh.live.gateway.wire.usage import UsageWatcher

HEADER_BYTES = 64 << 10  # for each one. A login's token can be over aiohttp's own limit
CONNECT_SECONDS = 30
STALL_SECONDS = 600.0  # of silence: as long as the providers' own clients wait

_OF_ONE_HOP = frozenset(
    {
        *("connection", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"),
        *("proxy-authenticate", "proxy-authorization", "proxy-connection"),
    }
)
_MADE_ANEW = ("host", "content-length", "expect")
_ADDED_BY_AIOHTTP = ("Accept", "Accept-Encoding", "Content-Type", "User-Agent")


@dataclass
class Exchange:
    """How far a response has come. It is filled in on the way, since a client may leave at any point."""

    ending: Ending = "client left"
    status: int = 0
    usage: UsageWatcher = field(default_factory=UsageWatcher)


def refusal(status: int, message: str) -> web.Response:
    """In a shape that the clients of all four APIs show to the person."""
    kind = "invalid_request_error" if status < 500 else "api_error"
    error = {"type": kind, "code": status, "message": f"cdbsh gateway: {message}"}
    return web.json_response({"type": "error", "error": error}, status=status)


def forwarded_headers(request: web.BaseRequest) -> CIMultiDict[str]:
    return _end_to_end(request.headers, _MADE_ANEW)


def _end_to_end(headers: MultiMapping[str], without: Collection[str] = ()) -> CIMultiDict[str]:
    named = (name.strip().lower() for line in headers.getall("Connection", ()) for name in line.split(","))
    left_out = _OF_ONE_HOP.union(named, without)
    return CIMultiDict((name, value) for name, value in headers.items() if name.lower() not in left_out)


@cache
def _proxy_for(scheme: str, host: str) -> str | None:
    """The one that the agent would have gone through. aiohttp's own search would also add logins from ~/.netrc."""
    return None if host in LOOPBACK_NAMES or proxy_bypass(host) else getproxies().get(scheme)


class Relay:
    def __init__(self, upstream: Upstream, stall_seconds: float) -> None:
        self._upstream = upstream
        self._client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(connect=CONNECT_SECONDS, sock_read=stall_seconds),
            cookie_jar=aiohttp.DummyCookieJar(),
            skip_auto_headers=_ADDED_BY_AIOHTTP,
            auto_decompress=False,
            max_line_size=HEADER_BYTES,
            max_field_size=HEADER_BYTES,
        )

    async def close(self) -> None:
        await self._client.close()

    async def send(
        self, request: web.BaseRequest, headers: CIMultiDict[str], body: bytes, exchange: Exchange, *, is_screened: bool
    ) -> web.StreamResponse:
        """Nothing is tried twice: that is the agent's to decide. Cancelling this closes the upstream's connection."""
        url = URL(self._upstream(request.path, request.headers) + request.raw_path, encoded=True)
        proxy = _proxy_for(url.scheme, url.host or "")
        try:
            answer = await self._client.request(
                request.method, url, headers=headers, data=body or None, allow_redirects=False, proxy=proxy
            )
        except TimeoutError:
            exchange.ending = "stalled"
            return refusal(504, f"{url.host} did not answer in time")
        except aiohttp.ClientError as error:  # its message may quote the URL, and with it a key
            exchange.ending = "unreachable"
            return refusal(502, f"no answer came from {url.host} ({type(error).__name__})")
        async with answer:
            exchange.status = answer.status
            if is_screened and "Location" in answer.headers and 300 <= answer.status < 400:
                exchange.ending = "upstream error"  # the client would follow it, with the unscreened conversation
                return refusal(502, f"{url.host} answered with a redirect; give the gateway the final address")
            return await _stream(request, answer, exchange, is_watched=is_screened)


async def _stream(
    request: web.BaseRequest, answer: aiohttp.ClientResponse, exchange: Exchange, *, is_watched: bool
) -> web.StreamResponse:
    response = web.StreamResponse(status=answer.status, reason=answer.reason, headers=_end_to_end(answer.headers))
    try:
        await response.prepare(request)
        async for piece in answer.content.iter_any():
            if is_watched:
                exchange.usage.feed(piece)
            await response.write(piece)
    except ConnectionResetError:  # which only writing to the client raises
        return response
    except (TimeoutError, aiohttp.ClientError) as error:
        exchange.ending = "stalled" if isinstance(error, TimeoutError) else "broken"
        if request.transport:
            request.transport.close()  # with no last chunk, so that half of an answer never looks whole
        return response
    exchange.ending = "answered" if answer.status < 400 else "upstream error"
    return response
