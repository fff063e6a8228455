"""The metrics of what this replica has done: its rounds and their ballots, its recalls and its writes."""

import functools
import time
from collections.abc import Awaitable, Callable, Collection, Coroutine
from typing import Any, ParamSpec, TypeVar

from prometheus_client import Counter, Gauge, Summary

from venire import errors
from venire.attest.certificate import Certificate
from venire.memory.rulings import GateOutcome
from venire.memory.standing import State
from venire.rounds.reports import Part, parts_of
from venire.telemetry.metrics import REGISTRY, by_next_scrape, stage_seconds
from venire_client.v1 import memory_pb2

A = ParamSpec("A")
T = TypeVar("T")

open_rounds = Gauge("venire_rounds_open", "Rounds that are being heard.", registry=REGISTRY)
_ROUNDS = Counter(
    "venire_rounds", "Rounds decided and stored.", ["panel", "outcome", "reason", "shadow"], registry=REGISTRY
)
_HEARINGS = Counter(
    "venire_rounds_asked_again", "Later hearings of escalations.", ["panel", "outcome"], registry=REGISTRY
)
_BALLOTS = Counter(
    "venire_ballots", "What each seat on a committee came to.", ["member", "result"], registry=REGISTRY
)
_CONSENSUSES = Counter("venire_consensuses", "By what they rest on.", ["panel", "basis"], registry=REGISTRY)
_CONFIRMATIONS = Counter(
    "venire_confirmations", "What members said of proposed wordings.", ["member", "result"], registry=REGISTRY
)
_REPLIES = Summary("venire_member_reply_seconds", "From query to ballot.", ["member"], registry=REGISTRY)
_RULINGS = Counter("venire_gate_rulings", "On the entries of recalls.", ["outcome"], registry=REGISTRY)
_READS = Counter(
    "venire_quarantined_reads", "Times a member was denied a quarantined entry.", ["by"], registry=REGISTRY
)
_WRITES = Counter("venire_memory_writes", "Writes of an entry, by result.", ["result"], registry=REGISTRY)

_REFUSED: dict[type[errors.VenireError], str] = {
    errors.UnauthenticatedError: "denied",
    errors.DeniedError: "denied",
    errors.OverloadedError: "over_limit",
    errors.UnavailableError: "failed",
    errors.RefusedError: "refused",
    errors.VenireError: "invalid",
}
_rulings = {outcome.value: _RULINGS.labels(outcome.value) for outcome in GateOutcome}
_writes = {result: _WRITES.labels(result) for result in ("accepted", *_REFUSED.values())}
_recalled, _traced = _READS.labels("recall"), _READS.labels("trace")
_rounds, _ballots = functools.cache(_ROUNDS.labels), functools.cache(_BALLOTS.labels)
_replies, _consensuses = functools.cache(_REPLIES.labels), functools.cache(_CONSENSUSES.labels)


def count_round(certificate: Certificate, shadow: bool, began_at: float) -> None:
    by_next_scrape(_count_round, certificate, shadow, max(0.0, time.time() - began_at))


def _count_round(certificate: Certificate, shadow: bool, took_s: float) -> None:
    panel, unheard = certificate.policy.panel, certificate.unheard
    _rounds(panel.name, certificate.outcome, certificate.reason or "", str(shadow).lower()).inc()
    if certificate.basis:
        _consensuses(panel.name, certificate.basis).inc()
    stage_seconds("round").observe(took_s)
    quorum = panel.terms(len(certificate.ballots) + len(unheard)).q
    for member, part in parts_of(certificate, quorum).items():
        _ballots(member, unheard.get(member, "agent_failed") if part == Part.FAILED else part).inc()


def count_hearing(certificate: Certificate) -> None:
    _HEARINGS.labels(certificate.policy.panel.name, certificate.outcome).inc()


def count_reply(member: str, took_s: float) -> None:
    by_next_scrape(_replies(member).observe, took_s)


def count_confirmation(member: str, same: Collection[bool]) -> None:
    """`same` has a verdict for each wording, or none if the member failed."""
    for result in ["same" if verdict else "differs" for verdict in same] or ["failed"]:
        _CONFIRMATIONS.labels(member, result).inc()


def count_recall(response: memory_pb2.RecallResponse, *, by_operator: bool) -> None:
    for ruling in (*(served.ruling for served in response.served), *response.blocked):
        _rulings[ruling.outcome].inc()
        if ruling.reason == State.QUARANTINED and not by_operator:
            _recalled.inc()


def count_trace(response: memory_pb2.TraceResponse, *, by_operator: bool) -> None:
    if response.entry.state == State.QUARANTINED and not by_operator:
        _traced.inc()


def count_write(result: object) -> None:
    """`result` is a receipt, or what refused the write."""
    otherwise = "failed" if isinstance(result, Exception) else "accepted"
    _writes[next((why for kind, why in _REFUSED.items() if isinstance(result, kind)), otherwise)].inc()


def counted_write(write: Callable[A, Awaitable[T]]) -> Callable[A, Coroutine[Any, Any, T]]:
    @functools.wraps(write)
    async def counted(*args: A.args, **kwargs: A.kwargs) -> T:
        try:
            written = await write(*args, **kwargs)
        except Exception as error:
            count_write(error)
            raise
        count_write(written)
        return written

    return counted
