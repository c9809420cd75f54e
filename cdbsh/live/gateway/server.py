"""The gateway's HTTP server: who may call, and which requests are screened."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from aiohttp import web
from prometheus_client import CONTENT_TYPE_LATEST

from cdbsh.core.errors import CdbshError, LimitError
from cdbsh.live.gateway.checkpoint import Checkpoint, Incoming
from cdbsh.live.gateway.relay import HEADER_BYTES, STALL_SECONDS, Exchange, Relay, forwarded_headers, refusal
from cdbsh.live.gateway.upstream import LOOPBACK, LOOPBACK_NAMES, Upstream
from cdbsh.live.gateway.wire.bodies import MAX_BODY_BYTES, TOO_LARGE
from cdbsh.live.gateway.wire.dialects import Endpoint, endpoint_at

LAST_ANSWERS_SECONDS = 1.0  # for which a gateway that is stopping lets open responses end

# Paths that take conversations in shapes that we do not read: Anthropic's and Gemini's batches, and Bedrock's own.
_UNREAD = re.compile(r"(?:/messages/batches|:batchGenerateContent|/model/.+/(?:invoke|converse)[\w-]*)/*$")

# aiohttp's messages quote requests, and with them keys.
_SILENT = logging.Logger("cdbsh.gateway", logging.CRITICAL + 1)


@asynccontextmanager
async def serving(
    upstream: Upstream, checkpoint: Checkpoint, port: int = 0, stall_seconds: float = STALL_SECONDS
) -> AsyncIterator[str]:
    """Gives its URL. By the end of the block every request is in its ledger."""
    # One thread does all that touches a conversation, in order, and streams flow meanwhile.
    with ThreadPoolExecutor(max_workers=1) as worker:
        relay = Relay(upstream, stall_seconds)
        handler = _Handler(relay, checkpoint, worker)
        server = web.Server(
            handler.handle,
            handler_cancellation=True,
            auto_decompress=False,
            max_line_size=HEADER_BYTES,
            max_field_size=HEADER_BYTES,
            access_log=None,
            logger=_SILENT,
        )
        runner = web.ServerRunner(server, shutdown_timeout=LAST_ANSWERS_SECONDS)
        try:
            await runner.setup()
            await _listen(runner, port)
            yield f"http://{LOOPBACK}:{runner.addresses[0][1]}"
        finally:
            await runner.cleanup()
            await relay.close()


async def _listen(runner: web.ServerRunner, port: int) -> None:
    try:
        await web.TCPSite(runner, LOOPBACK, port).start()
    except OSError:
        raise CdbshError(f"port {port} is taken or not allowed; choose another, or 0 for any free one") from None


class _Handler:
    def __init__(self, relay: Relay, checkpoint: Checkpoint, worker: ThreadPoolExecutor) -> None:
        self._relay = relay
        self._checkpoint = checkpoint
        self._worker = worker

    async def handle(self, request: web.BaseRequest) -> web.StreamResponse:
        if turned_away := _objection(request):
            return turned_away
        metrics = self._checkpoint.metrics
        if request.path == "/metrics" and request.method == "GET":
            exposition = await asyncio.wrap_future(self._worker.submit(metrics.exposition))
            return web.Response(body=exposition, headers={"Content-Type": CONTENT_TYPE_LATEST})
        if (body := await _body(request)) is None:
            return refusal(413, TOO_LARGE)
        with metrics.open_requests.track_inprogress():
            if body and (endpoint := endpoint_at(request.path)):
                return await self._converse(request, endpoint, body)
            return await self._relay.send(request, forwarded_headers(request), body, Exchange(), is_screened=False)

    async def _converse(self, request: web.BaseRequest, endpoint: Endpoint, body: bytes) -> web.StreamResponse:
        exchange = Exchange()
        incoming = Incoming(endpoint=endpoint, path=request.path, headers=request.headers, body=body)
        preparing = self._worker.submit(self._checkpoint.prepare, incoming)
        try:
            outgoing = await asyncio.shield(asyncio.wrap_future(preparing))
            if outgoing.failure:
                # Never a 5xx, after which agents wait and try again for minutes.
                status = 413 if isinstance(outgoing.failure, LimitError) else 400
                return refusal(status, f"nothing was sent, as it could not be screened: {outgoing.failure}")
            headers = forwarded_headers(request)
            headers["Accept-Encoding"] = "identity"  # so that the usage can be read
            if outgoing.body is not body:
                headers.popall("Content-Encoding", None)
            return await self._relay.send(request, headers, outgoing.body, exchange, is_screened=True)
        finally:
            self._worker.submit(lambda: self._checkpoint.record(preparing.result(), exchange))


def _objection(request: web.BaseRequest) -> web.Response | None:
    """A web page can reach loopback, under a name of its own or from its own origin."""
    port = request.get_extra_info("sockname", ("", 0))[1]
    origins = request.headers.getall("Origin", ())
    is_cross_site = request.headers.get("Sec-Fetch-Site", "none") not in ("none", "same-origin")
    addresses = [f"http://{request.headers.get('Host', '')}", *origins]
    if is_cross_site or not all(_is_ours(address, port) for address in addresses):
        return refusal(403, f"it serves only programs on this machine, at http://{LOOPBACK}:{port}")
    if not request.raw_path.startswith("/"):
        return refusal(400, "it is no general proxy; give its address as the API's base URL")
    if "websocket" in request.headers.get("Upgrade", "").lower():
        return refusal(426, "a WebSocket cannot be screened; use HTTP")  # at which Codex falls back at once
    if request.method == "POST" and _UNREAD.search(request.path):
        return refusal(400, "nothing was sent, as the conversations at this path cannot be screened")
    return None


def _is_ours(address: str, port: int) -> bool:
    try:
        parts = urlsplit(address)
        return parts.scheme == "http" and parts.hostname in LOOPBACK_NAMES and (parts.port or 80) == port
    except ValueError:
        return False


async def _body(request: web.BaseRequest) -> bytes | None:
    """None if it is over the limit."""
    if (request.content_length or 0) > MAX_BODY_BYTES:
        return None
    if request.headers.get("Expect", "").lower() == "100-continue":
        await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
    pieces, size = [], 0
    async for piece in request.content.iter_any():
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_BODY_BYTES:
            return None
    return b"".join(pieces)
