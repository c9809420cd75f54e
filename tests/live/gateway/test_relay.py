import gzip
import json
import socket
import struct
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from http.client import IncompleteRead
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest
import zstandard

from cdbsh.live.gateway.wire.bodies import MAX_BODY_BYTES
from tests.live.gateway.conversing import anthropic, begin, metrics, send

PATIENCE = 20
OPENING = b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nping\n\r\n"
CLOSING = b"5\r\nstop\n\r\n0\r\n\r\n"


@contextmanager
def upstream(behave):
    """A server that reads a request, and leaves the answer to `behave(connection)`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers["Content-Length"]))
            behave(self.connection)

    class Server(ThreadingHTTPServer):
        request_queue_size = 64

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def answering(status, headers, body):
    head = f"HTTP/1.1 {status}\r\n{headers}\r\nConnection: close\r\nContent-Length: {len(body)}\r\n\r\n"
    return upstream(lambda connection: connection.sendall(head.encode() + body))


def endings(url):
    return {name.split('"')[-2]: count for name, count in metrics(url).items() if "requests_total" in name}


def test_twenty_streams_flow_at_once(gateway):
    all_have_begun = threading.Barrier(40, timeout=PATIENCE)

    def stream(connection):
        connection.sendall(OPENING)
        all_have_begun.wait()
        connection.sendall(CLOSING)

    def converse(number):
        response = begin(url, anthropic("fine"), x_claude_code_session_id=f"s{number}").getresponse()
        first = response.readline()
        all_have_begun.wait()
        return first + response.read()

    with upstream(stream) as address, gateway(address) as url, ThreadPoolExecutor(20) as clients:
        assert list(clients.map(converse, range(20))) == [b"ping\nstop\n"] * 20
        assert endings(url) == {"answered": 20}


@pytest.mark.parametrize("opening", [b"", OPENING], ids=["before the answer", "during it"])
def test_a_client_that_leaves_cancels_its_call(gateway, opening):
    arrived, cancelled = threading.Event(), threading.Event()

    def wait_for_the_end(connection):
        connection.sendall(opening)
        arrived.set()
        try:
            connection.recv(1)
        finally:
            cancelled.set()

    with upstream(wait_for_the_end) as address, gateway(address) as url:
        client = begin(url, anthropic("fine"))
        assert arrived.wait(PATIENCE)
        if opening:
            client.sock.recv(1)
        client.close()
        assert cancelled.wait(PATIENCE)
        assert endings(url) == {"client left": 1} and metrics(url)["cdbsh_open_requests"] == 0


def stall(connection):
    connection.recv(1)


def reset(connection):
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
    socket.close(connection.detach())


@pytest.mark.parametrize(("fail", "status", "ending"), [(stall, 504, "stalled"), (reset, 502, "unreachable")])
def test_an_upstream_that_fails_before_it_answers(gateway, fail, status, ending):
    with upstream(fail) as address, gateway(address, stall_seconds=0.1 if fail is stall else PATIENCE) as url:
        assert [send(url, anthropic("fine")).status for _ in range(2)] == [status] * 2
        assert endings(url) == {ending: 2}


@pytest.mark.parametrize(("fail", "ending"), [(stall, "stalled"), (reset, "broken")])
def test_half_of_an_answer_never_looks_whole(gateway, fail, ending):
    begun = threading.Event()

    def begin_and_fail(connection):
        connection.sendall(OPENING)
        begun.wait(PATIENCE)
        fail(connection)

    with upstream(begin_and_fail) as address, gateway(address, stall_seconds=0.5 if fail is stall else PATIENCE) as url:
        response = begin(url, anthropic("fine")).getresponse()
        begun.set()
        with pytest.raises(IncompleteRead):
            response.read()
        assert endings(url) == {ending: 1}


def test_a_429_is_passed_back_whole(gateway):
    body, headers = gzip.compress(b"slow down"), "Retry-After: 7\r\nContent-Encoding: gzip\r\nX-A: 1\r\nX-A: 2"
    with answering("429 Later", headers, body) as address, gateway(address) as url:
        answer = send(url, anthropic("fine"))
        assert (answer.status, answer.reason, answer.data) == (429, "Later", body)
        assert (answer.headers["Retry-After"], answer.headers.get_all("X-A")) == ("7", ["1", "2"])
        assert endings(url) == {"upstream error": 1}


def test_a_redirect_is_followed_by_nobody(gateway, model):
    with answering("307 Moved", f"Location: {model.url}/v1/messages", b"") as address, gateway(address) as url:
        answer = send(url, anthropic("fine"))
    assert answer.status == 502 and "Location" not in answer.headers and not model.requests


@pytest.mark.parametrize("method", ["GET", "HEAD", "POST"])
def test_an_unknown_path_passes_as_it_is(gateway, model, method):
    path, body = "/v1/a%2Fb/../c?x=%20&key=1", b"\xff anything" if method == "POST" else b""
    with gateway(f"{model.url}/base/") as url:
        answer, direct = (send(to, body or None, path, method=method, accept_encoding="br") for to in (url, model.url))
    assert (answer.status, answer.data) == (direct.status, direct.data)
    sent = model.requests[0]
    assert (sent.method, sent.path, sent.raw, sent.headers["accept-encoding"]) == (method, f"/base{path}", body, "br")


@pytest.mark.parametrize(
    ("header", "status"),
    [
        ({"host": "pages.example"}, 403),
        ({"host": "127.0.0.1.pages.example"}, 403),
        ({"origin": "https://pages.example"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://localhost:1"}, 403),
        ({"sec_fetch_site": "cross-site"}, 403),
        ({"upgrade": "websocket", "connection": "Upgrade"}, 426),
    ],
)
def test_who_is_turned_away(url, model, header, status):
    assert send(url, anthropic("fine"), **header).status == send(url, None, "/metrics", **header).status == status
    assert not model.requests


def test_it_answers_to_localhost(url):
    assert send(url, anthropic("fine"), host=f"localhost:{urlsplit(url).port}").status == 200


def test_it_is_no_general_proxy(url, model):
    assert send(url, None, f"{model.url}/v1/models", host=urlsplit(url).netloc).status in (400, 403)
    assert not model.requests


def test_a_batch_is_refused(url, model):
    assert send(url, {"requests": []}, "/v1/messages/batches").status == 400 and not model.requests


def test_the_size_limit(url, model):
    declared = send(url, b"{}", content_length=str(MAX_BODY_BYTES + 1))
    packed = send(url, zstandard.compress(bytes(MAX_BODY_BYTES + 1)), content_encoding="zstd")
    assert declared.status == packed.status == 413 and not model.requests
    assert "64 MiB" in json.loads(packed.data)["error"]["message"]


def test_a_long_token_and_a_large_body_pass(url, model):
    request = anthropic(padding="word " * 1_000_000)
    assert send(url, request, authorization="t" * 20_000).status == 200
    assert (model.requests[0].body, len(model.requests[0].headers["authorization"])) == (request, 20_000)
