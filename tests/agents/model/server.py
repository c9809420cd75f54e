"""A scripted model on a free port of loopback. It needs no agent and no namespace, so any test may use it."""

import json
import sys
import threading
from collections import deque
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

from tests.agents.model import anthropic, gemini, openai_chat, openai_responses
from tests.agents.model.script import Act, ApiError, Delegate, Say, Summary
from tests.agents.model.tools import as_call
from tests.agents.model.wire import Request, Response

APIS = (anthropic, openai_responses, openai_chat, gemini)
ASIDE = Say("A scripted aside")


class MockModel(ThreadingHTTPServer):
    """`with MockModel() as model: model.play(Run("ls"), Say("done"))`, and point a client at `model.url`.

    A request that offers tools takes the next step. Any other, such as for a title, gets `aside`.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.aside = ASIDE
        self.requests = []
        self.responses = []
        self.faults = []  # exceptions in the mock itself
        self._main = deque()
        self._subagents = []  # each Delegate so far, with the steps that it has left
        self._lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def play(self, *steps):
        """Add to the script."""
        self._main += steps

    @property
    def unplayed(self):
        return [*self._main, *(step for _, steps in self._subagents for step in steps)]

    @property
    def turns(self):
        """The responses that came from the script."""
        return [response for response in self.responses if response.scripted]

    def saw(self, text):
        return any(request.holds(text) for request in self.requests)

    def answer(self, request):
        """The status, media type and body for a request."""
        with self._lock:
            self.requests.append(request)
            if urlsplit(request.path).path.endswith(("/count_tokens", ":countTokens")):
                return _json(dict.fromkeys(("input_tokens", "totalTokens"), len(request.raw) // 4))
            if not request.api:
                return _error(ApiError("the mock has no such path", status=404))
            response = self._respond(request)
            self.responses.append(response)
        if isinstance(response.step, ApiError):
            return _error(response.step)
        if request.body.get("stream") or ":stream" in request.path:
            return 200, "text/event-stream", "".join(map(_event, request.api.stream(response))).encode()
        return _json(request.api.whole(response))

    def _respond(self, request):
        owners = ((delegate.task, steps) for delegate, steps in reversed(self._subagents) if delegate.owns(request))
        task, steps = next(owners, ("", self._main))
        tools = request.conversation.tools
        scripted = bool(steps and (tools or isinstance(steps[0], Summary)))
        step = steps.popleft() if scripted else self.aside
        if isinstance(step, Delegate):
            self._subagents.append((step, deque(step.steps)))
        call = as_call(step, tools) if isinstance(step, Act) else None
        number = len(self.responses) + 1
        return Response(request=request, number=number, step=step, call=call, task=task, scripted=scripted)

    def handle_error(self, request, client_address):
        if not isinstance(sys.exception(), ConnectionError):  # a client may hang up when it likes
            self.faults.append(sys.exception())
            super().handle_error(request, client_address)


def _json(value, status=200):
    return status, "application/json", json.dumps(value).encode()


def _error(step):
    """In a shape that the clients of all four APIs understand."""
    kind = "invalid_request_error" if step.status < 500 else "api_error"
    error = {"type": kind, "code": step.status, "status": HTTPStatus(step.status).name, "message": step.message}
    return _json({"type": "error", "error": error}, step.status)


def _event(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        route = urlsplit(self.path).path
        request = Request(
            method=self.command,
            path=self.path,
            headers={name.lower(): value for name, value in self.headers.items()},
            raw=self._body(),
            api=next((api for api in APIS if self.command == "POST" and route.endswith(api.ENDINGS)), None),
        )
        status, media_type, body = self.server.answer(request)
        self.send_response(status)
        self.send_header("Content-Type", media_type)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def do_GET(self):
        self.do_POST()

    def do_HEAD(self):
        self.do_POST()

    def _body(self):
        if self.headers.get("Transfer-Encoding") != "chunked":
            return self.rfile.read(int(self.headers.get("Content-Length", 0)))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def log_message(self, *_):
        pass
