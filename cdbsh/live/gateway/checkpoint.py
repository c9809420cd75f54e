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
from cdbsh.core.pages import MAIN
from cdbsh.core.protocols import Gate
from cdbsh.live.admission import Admission, records
from cdbsh.live.budget.cutter import Cutter, Sent
from cdbsh.live.gateway.metrics import Metrics
from cdbsh.live.gateway.records.ledger import Ledger, LedgerLink, ledger_file, name_for
from cdbsh.live.gateway.records.misses import Prefixes, with_cache_outcome
from cdbsh.live.gateway.records.sent import SentTexts
from cdbsh.live.gateway.relay import Exchange
from cdbsh.live.gateway.screening import Screener
from cdbsh.live.gateway.speakers import Speaker, named_in, speaker_of
from cdbsh.live.gateway.wire.bodies import unpacked
from cdbsh.live.gateway.wire.dialects import Endpoint
from cdbsh.live.gateway.wire.view import REMEMBERED_BYTES, ReadMessages, RequestView
from cdbsh.system import files, home

KEPT_OPEN = 64  # conversations. Any other is read from its files again

_MODEL_IN_PATH = re.compile(r"/models/([^/:]+):")
_MODEL_NAME = re.compile(r"[\w.:/@\[\]-]{1,100}", re.ASCII)


class Incoming(NamedTuple):
    endpoint: Endpoint
    path: str
    headers: Mapping[str, str]
    body: bytes


class _Conversation:
    def __init__(self, speaker: Speaker, gate: Gate) -> None:
        self.secret = home.sign(b"gateway " + name_for(speaker.session).encode())
        self._folder = records.folder_of(speaker.session)
        sent = SentTexts(self._folder / "sent", self.secret)
        self.screener = Screener(Admission(gate, speaker.session), sent, self.secret)
        self.ledger = Ledger(ledger_file(speaker.session, is_named=speaker.is_named))
        self._gate = gate
        self._cutters: dict[str, Cutter] = {}  # by thread

    def within(self, budget: int, speaker: Speaker, screened: RequestView, *, is_turn: bool) -> Sent:
        if speaker.thread not in self._cutters:
            folder = self._folder / "cuts" / (name_for(speaker.thread) or MAIN)
            cutter = Cutter(budget, folder, speaker.session, self._gate, is_main=not speaker.thread)
            self._cutters[speaker.thread] = cutter
        cutter = self._cutters[speaker.thread]
        try:
            return cutter.cut(screened) if is_turn else Sent(body=cutter.held(screened), outcome="")
        except Exception:  # a request that is screened is always safe to send
            return Sent(body=screened.body, outcome="fault")


@dataclass
class Outgoing:
    link: LedgerLink
    body: bytes = b""
    failure: CdbshError | None = None  # for which nothing may be sent
    conversation: _Conversation | None = None
    received: RequestView | None = None
    was_cut: bool = False


class Checkpoint:
    """Not safe for two threads at once."""

    def __init__(self, gate: Gate, budget: int | None = None) -> None:
        self.metrics = Metrics()
        self._gate = gate
        self._budget = budget
        self._open: OrderedDict[str, _Conversation] = OrderedDict()
        self._read = ReadMessages()
        self._latest: OrderedDict[tuple[str, str], RequestView] = OrderedDict()  # by session and thread
        self._prices = PriceList()

    def prepare(self, incoming: Incoming) -> Outgoing:
        started = time.perf_counter()
        dialect, is_turn = incoming.endpoint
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
        received = self._view(incoming, plain)
        speaker = speaker_of(incoming.headers, received)
        conversation = outgoing.conversation = self._conversation(speaker)
        screened = conversation.screener.screen(received)
        sent = Sent(body=screened.body, outcome="")
        if self._budget:
            sent = conversation.within(self._budget, speaker, received.of(sent.body), is_turn=outgoing.link.is_turn)
        outgoing.body = incoming.body if sent.body is plain else sent.body
        outgoing.received = received
        outgoing.was_cut = sent.body is not screened.body
        outgoing.link = outgoing.link._replace(
            thread=name_for(speaker.thread),
            has_tools=received.offers_tools,
            model=_model_name(received.word("model"), *_MODEL_IN_PATH.findall(incoming.path)),
            bytes_sent=len(outgoing.body),
            masked=screened.masked,
            withheld=screened.withheld,
            calls_with_masks=screened.calls_with_masks,
            budget=sent.outcome,
        )

    def _view(self, incoming: Incoming, plain: bytes) -> RequestView:
        name = named_in(incoming.headers)
        view = RequestView(incoming.endpoint.dialect, plain, self._read, earlier=self._latest.pop(name, None))
        self._latest[name] = view
        while len(self._latest) > KEPT_OPEN or sum(len(one.body) for one in self._latest.values()) > REMEMBERED_BYTES:
            self._latest.popitem(last=False)
        return view

    def _conversation(self, speaker: Speaker) -> _Conversation:
        if speaker.session not in self._open:
            self._open[speaker.session] = _Conversation(speaker, self._gate)
            if len(self._open) > KEPT_OPEN:
                self._open.popitem(last=False)
        self._open.move_to_end(speaker.session)
        return self._open[speaker.session]

    def record(self, outgoing: Outgoing, exchange: Exchange) -> None:
        link = outgoing.link if outgoing.failure else self._answered(outgoing.link, exchange)
        try:
            if conversation := outgoing.conversation:
                link = _compared(link, conversation, outgoing)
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


def _compared(link: LedgerLink, conversation: _Conversation, outgoing: Outgoing) -> LedgerLink:
    """With the turn before. Screening never changes what was sent already, so only a cut can be our doing."""
    if outgoing.received is None or not (link.has_usage and link.is_turn):
        return link
    received = Prefixes(outgoing.received, conversation.secret)
    sent = Prefixes(outgoing.received.of(outgoing.body), conversation.secret) if outgoing.was_cut else received
    conversation.ledger.refresh()
    link = link._replace(received=received.whole, sent=sent.whole)
    return with_cache_outcome(link, conversation.ledger.links, received, sent)


def _model_name(*candidates: str) -> str:
    """It is written down and shown, so it has no room for a sentence."""
    return next((name for name in candidates if _MODEL_NAME.fullmatch(name)), "")
