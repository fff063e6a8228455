"""A member's health and its cause, from its sidecar's word, its last rounds and its probes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import takewhile
from typing import NamedTuple

from venire.attest.certificate import Unheard
from venire.incidents.response import counted
from venire.probes.reports import DriftKind, TopicReport
from venire.rounds.reports import Part

IN_A_ROW = 3  # calls that were cut off, or abstentions, before either says anything of the member
_LEEWAY = 2.0  # a call may take this many times as long as the slowest recent one, and still be no hang
_FAILURES: dict[Unheard | None, str] = {
    Unheard.TIMED_OUT: "It did not answer before the round's deadline.",
    Unheard.UNREACHABLE: "Its sidecar could not be reached.",
    Unheard.INVALID_BALLOT: "Its sidecar sent no ballot that checks. The coordinator's log says why.",
}


class HealthState(StrEnum):
    SUSPENDED = "suspended"
    FAILING = "failing"
    DRIFTING = "drifting"
    ABSTAINING = "abstaining"
    SLOW = "slow"
    RECOVERED = "recovered"
    ANSWERING = "answering"
    ONLY_ASKS = "only_asks"
    NOT_HEARD_YET = "not_heard_yet"


class Health(NamedTuple):
    state: HealthState
    cause: str = ""
    round_id: str = ""


class Seat(NamedTuple):
    round_id: str
    at: float
    part: Part
    unheard: Unheard | None = None  # None too if its sidecar was heard, and its agent failed
    asked: bool = True


@dataclass(frozen=True, slots=True)
class AgentCalls:
    """What only the sidecar sees: how its calls to the agent ended, in rounds that did not wait too."""

    failure: str = ""  # of the last call that ended by itself
    failures: int = 0  # in a row
    cut_off: int = 0  # since then
    longest_cut_off_s: float = 0.0
    replied_at: float | None = None
    slowest_reply_s: float = 0.0


@dataclass(frozen=True, slots=True)
class Vitals:
    seats: Sequence[Seat] = ()  # latest first
    problem: str = ""  # that a ping found just now
    calls: AgentCalls | None = None  # an older sidecar gives none
    drifts: Sequence[str] = ()
    suspended: bool = False
    votes: bool = True


def health_of(vitals: Vitals) -> Health:
    """A suspended member's cause says what a reinstatement would bring back."""
    found = next(_findings(vitals)) if vitals.votes else Health(HealthState.ONLY_ASKS)
    if not vitals.suspended:
        return found
    unwell = found.state in (HealthState.FAILING, HealthState.DRIFTING)
    return found._replace(state=HealthState.SUSPENDED) if unwell else Health(HealthState.SUSPENDED)


def drifts_in(reports: Sequence[TopicReport], member: str) -> Iterator[str]:
    """Given each topic's latest report."""
    for report in reports:
        for mode, measures in report.modes.items():
            for drift in (one.drift for one in measures.members if one.member == member):
                if drift and drift.kind != DriftKind.NONE:
                    others = f", as did those of {', '.join(drift.moved_with)}" if drift.moved_with else ""
                    how = mode.replace("_", " ")
                    yield f"Its answers to the probes on {report.topic}, {how}, left its baseline{others}."


def _findings(vitals: Vitals) -> Iterator[Health]:
    """The gravest first."""
    seats = [seat for seat in vitals.seats if seat.asked and seat.unheard != Unheard.SUSPENDED]
    awaited = [seat for seat in seats if seat.part != Part.NOT_NEEDED]
    calls = vitals.calls or AgentCalls(cut_off=_streak(seats, Part.NOT_NEEDED))
    if vitals.problem:
        yield Health(HealthState.FAILING, vitals.problem)
    if calls.failure:
        times = "call" if calls.failures == 1 else f"{calls.failures:,} calls"
        yield Health(HealthState.FAILING, f"The last {times} to its agent failed. {calls.failure}")
    if awaited and awaited[0].part == Part.FAILED and not _is_over(awaited[0], calls):
        yield Health(HealthState.FAILING, _failure(awaited[0]), awaited[0].round_id)
    unheard = calls.cut_off >= IN_A_ROW
    if unheard and not _is_only_slow(vitals.calls, awaited):
        yield Health(HealthState.FAILING, _hang(calls))
    if vitals.drifts:
        yield Health(HealthState.DRIFTING, " ".join(vitals.drifts))
    abstentions = _streak(awaited, Part.ABSTAINED)
    if abstentions and abstentions >= min(IN_A_ROW, len(awaited)):
        cause = f"It gave no answer in the last {counted(abstentions, 'round')} that heard it."
        yield Health(HealthState.ABSTAINING, cause, awaited[0].round_id)
    if unheard:
        cause = f"Its last {calls.cut_off:,} rounds were decided before it answered. It answers if awaited."
        yield Health(HealthState.SLOW, cause)
    for seat in (seat for seat in awaited if seat.part == Part.FAILED):
        yield Health(HealthState.RECOVERED, f"It missed a recent round. {_failure(seat)}", seat.round_id)
    yield Health(HealthState.ANSWERING if awaited or calls.replied_at else HealthState.NOT_HEARD_YET)


def _streak(seats: Sequence[Seat], part: Part) -> int:
    return len(list(takewhile(lambda seat: seat.part == part, seats)))


def _failure(seat: Seat) -> str:
    return _FAILURES.get(seat.unheard, "The round's page says how it failed.")


def _is_over(failed: Seat, calls: AgentCalls) -> bool:
    """The ping has just reached its sidecar, which tells if its agent still fails.

    A reply says nothing of whether ballots check again.
    """
    replied = calls.replied_at is not None and calls.replied_at > failed.at
    return failed.unheard in (None, Unheard.UNREACHABLE) or (
        replied and failed.unheard != Unheard.INVALID_BALLOT
    )


def _is_only_slow(calls: AgentCalls | None, awaited: Sequence[Seat]) -> bool:
    """A round that stops early cuts off the slow and the hung alike. The slow have answered before."""
    if calls is None or calls.replied_at is None:
        return calls is None and any(seat.part != Part.FAILED for seat in awaited)
    return calls.longest_cut_off_s <= _LEEWAY * calls.slowest_reply_s


def _hang(calls: AgentCalls) -> str:
    said = f"It answered none of its last {calls.cut_off:,} queries before their rounds were decided."
    if calls.replied_at is None:
        return f"{said} It hangs, or is slower than the rest. A round with --wait-for-all tells which."
    return (
        f"{said} It seems to hang: one was open for {calls.longest_cut_off_s:.2g} s, and it used to answer "
        f"within {calls.slowest_reply_s:.2g} s."
    )
