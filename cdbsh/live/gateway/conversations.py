"""All that the gateway does with a conversation's request, apart from HTTP: screening, cutting and recording."""

import re
import time
from collections import OrderedDict
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from cdbsh.analysis.cost.prices import PriceList
from cdbsh.analysis.cost.spending import charge_for
from cdbsh.core.errors import CdbshError
from cdbsh.core.protocols import Gate
from cdbsh.live.admission import Admission, records
from cdbsh.live.gateway.metrics import Metrics
from cdbsh.live.gateway.records.ledger import Ledger, LedgerLink, ledger_file, name_for
from cdbsh.live.gateway.records.misses import Prefixes, with_cache_outcome
from cdbsh.live.gateway.records.sent import SentTexts
from cdbsh.live.gateway.relay import Exchange
from cdbsh.live.gateway.screening import Screener
from cdbsh.live.gateway.wire.bodies import unpacked
from cdbsh.live.gateway.wire.dialects import Endpoint
from cdbsh.live.gateway.wire.view import ReadMessages, RequestView
from cdbsh.system import files, home

KEPT_OPEN = 64  # conversations. Any other is read from its files again

_SESSION_HEADERS = ("x-claude-code-session-id", "session-id", "session_id")
_THREAD_HEADERS = ("x-claude-code-agent-id", "thread-id")
_MODEL_IN_PATH = re.compile(r"/models/([^/:]+):")
_MODEL_NAME = re.compile(r"[\w.:/@\[\]-]{1,100}", re.ASCII)


class Incoming(NamedTuple):
    endpoint: Endpoint
    path: str
    headers: Mapping[str, str]
    body: bytes


class _Identity(NamedTuple):
    session: str
    thread: str  # empty for the main thread of a named session
    is_named: bool


class _Conversation:
    def __init__(self, identity: _Identity, gate: Gate) -> None:
        self.secret = home.sign(b"gateway " + name_for(identity.session).encode())
        self.folder = records.folder_of(identity.session)
        sent = SentTexts(self.folder / "sent", self.secret)
        self.screener = Screener(Admission(gate, identity.session), sent, self.secret)
        self.ledger = Ledger(ledger_file(identity.session, is_named=identity.is_named))


@dataclass
class Outgoing:
    link: LedgerLink
    body: bytes = b""
    failure: CdbshError | None = None  # for which nothing may be sent
    conversation: _Conversation | None = None
    views: tuple[RequestView, RequestView] | None = None  # as it was received, and as it is sent


class Conversations:
    """Not safe for two threads at once."""

    def __init__(self, gate: Gate, budget: int | None = None) -> None:
        self.metrics = Metrics()
        self._gate = gate
        self._budget = budget
        self._open: OrderedDict[str, _Conversation] = OrderedDict()
        self._read = ReadMessages()
        self._prices = PriceList()

    def prepare(self, incoming: Incoming) -> Outgoing:
        started, (dialect, is_turn) = time.perf_counter(), incoming.endpoint
        link = LedgerLink(time=round(time.time(), 3), dialect=dialect.name, ending="refused", is_turn=is_turn)
        outgoing = Outgoing(link._replace(bytes_received=len(incoming.body)))
        try:
            self._prepare(incoming, outgoing)
        except CdbshError as error:
            outgoing.failure = error
        except OSError as error:
            outgoing.failure = CdbshError(files.explain(error))
        except Exception as error:  # its message might quote the conversation
            outgoing.failure = CdbshError(f"internal error: {type(error).__name__}; please report it")
        outgoing.link = outgoing.link._replace(delay_seconds=round(time.perf_counter() - started, 6))
        return outgoing

    def _prepare(self, incoming: Incoming, outgoing: Outgoing) -> None:
        plain = unpacked(incoming.body, incoming.headers.get("Content-Encoding", ""))
        received = RequestView(incoming.endpoint.dialect, plain, self._read)
        identity = _identity(incoming.headers, received)
        conversation = outgoing.conversation = self._conversation(identity)
        screened = conversation.screener.screen(received)
        body, budget = screened.body, ""
        outgoing.body = incoming.body if body is plain else body
        outgoing.views = received, received
        outgoing.link = outgoing.link._replace(
            thread=name_for(identity.thread),
            has_tools=received.offers_tools,
            model=_model_name(received.word("model"), *_MODEL_IN_PATH.findall(incoming.path)),
            bytes_sent=len(outgoing.body),
            masked=screened.masked,
            withheld=screened.withheld,
            budget=budget,
        )

    def _conversation(self, identity: _Identity) -> _Conversation:
        if identity.session not in self._open:
            self._open[identity.session] = _Conversation(identity, self._gate)
            if len(self._open) > KEPT_OPEN:
                self._open.popitem(last=False)
        self._open.move_to_end(identity.session)
        return self._open[identity.session]

    def record(self, outgoing: Outgoing, exchange: Exchange) -> None:
        link = outgoing.link if outgoing.failure else self._answered(outgoing.link, exchange)
        try:
            if conversation := outgoing.conversation:
                link = _compared(link, conversation, outgoing.views)
                conversation.ledger.append(link)
        except (CdbshError, OSError):
            self.metrics.summary.unrecorded += 1
        self.metrics.add(link)

    def _answered(self, link: LedgerLink, exchange: Exchange) -> LedgerLink:
        link = link._replace(ending=exchange.ending, status=exchange.status)
        if not (usage := exchange.usage.finish()):
            return link
        model, response = _model_name(exchange.usage.model, link.model), name_for(exchange.usage.response_id)
        link = link._replace(has_usage=True, model=model, response=response, **usage._asdict())
        with suppress(CdbshError, OSError):  # the person's own price list cannot be read; `cost` says why
            return link._replace(usd=charge_for(link.turn, self._prices).usd)
        return link


def _compared(
    link: LedgerLink, conversation: _Conversation, views: tuple[RequestView, RequestView] | None
) -> LedgerLink:
    """With the turn before. Screening never changes a prefix, so only a cut makes the two views differ."""
    if views is None or not (link.has_usage and link.is_turn):
        return link
    received = Prefixes(views[0], conversation.secret)
    sent = received if views[1] is views[0] else Prefixes(views[1], conversation.secret)
    conversation.ledger.refresh()
    link = link._replace(received=received.whole, sent=sent.whole)
    return with_cache_outcome(link, conversation.ledger.links, received, sent)


def _identity(headers: Mapping[str, str], view: RequestView) -> _Identity:
    """Where the agent sends no id, a session is known by its first item, and a thread by its first prompt."""
    if session := _first_header(headers, _SESSION_HEADERS):
        thread = _first_header(headers, _THREAD_HEADERS)
        return _Identity(session=session, thread="" if thread == session else thread, is_named=True)
    first = next((item.digest for item in view.items if item.role != "system"), b"")
    prompt = next((item.digest for item in view.items if item.kind == "prompt"), b"")
    return _Identity(session=home.sign(first).hex(), thread=home.sign(prompt).hex(), is_named=False)


def _first_header(headers: Mapping[str, str], names: tuple[str, ...]) -> str:
    return next((headers[name] for name in names if headers.get(name)), "")


def _model_name(*candidates: str) -> str:
    """It is written down and shown, so it has no room for a sentence."""
    return next((name for name in candidates if _MODEL_NAME.fullmatch(name)), "")
