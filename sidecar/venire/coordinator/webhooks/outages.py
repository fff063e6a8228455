"""Turns the escalations that wait for failed members into one alert, and says when that is over."""

import os
import time
from collections import Counter
from collections.abc import Collection, Iterable

import msgspec
from msgspec.structs import replace

from venire.config.policy import Policy
from venire.coordinator.presence import WATCH_EVERY_S, Presence
from venire.incidents.alerts import Alert
from venire.incidents.findings import Severity
from venire.incidents.settings import IncidentSettings
from venire.rounds import outages
from venire.rounds.contacts import NoticeEvent, Planned, plan_notices
from venire.rounds.outages import Outage, Toll
from venire.store import shared
from venire.store.database import Connection, Database
from venire.store.incidents import alerts
from venire.store.rounds import awaited, notices
from venire.store.rounds.awaited import Count, State
from venire.transport.watched import Watched

_QUIET_S = 5.0  # an outage that heals within this pages nobody


class OutageWatcher:
    def __init__(self, policy: Watched[Policy], store: Database, presence: Presence) -> None:
        self._policy = policy
        self._store = store
        self._presence = presence

    async def look(self) -> float | None:
        """Every replica may: what is owed is worked out again in the write."""
        outage, counts = await self._store.read(read_outage)
        if not (outage or counts):
            return None
        policy = self._policy.get()
        if not _waiting(counts):
            failing = await self._presence.failing(
                {*outage.members, *_members(_left(counts))} if outage else ()
            )
            if _is_over(outage, counts, failing):
                await self._store.write(_end, policy, failing, time.time())
                return WATCH_EVERY_S
        if _advanced(outage, counts, policy, time.time())[0] != outage:
            await self._store.write(_announce, policy, time.time())
        return WATCH_EVERY_S


def read_outage(connection: Connection) -> tuple[Outage | None, list[Count]]:
    return _stored_outage(connection), awaited.outage_counts(connection)


def _stored_outage(connection: Connection) -> Outage | None:
    stored = shared.get(connection, shared.Key.OUTAGE)
    return msgspec.json.decode(stored, type=Outage) if stored else None


def note_departure(connection: Connection) -> None:
    """An escalation is no longer the outage's, and the last alert must still account for it."""
    if outage := _stored_outage(connection):
        counted = replace(outage, departed=outage.departed + 1)
        shared.put(connection, shared.Key.OUTAGE, msgspec.json.encode(counted))


def _announce(connection: Connection, policy: Policy, now: float) -> None:
    outage, counts = read_outage(connection)
    outage, due = _advanced(outage, counts, policy, now)
    if outage:
        shared.put(connection, shared.Key.OUTAGE, msgspec.json.encode(outage))
        for contact, event in due.items():
            _tell(connection, [contact], event, outage, counts, (), now)


def _end(connection: Connection, policy: Policy, away: Collection[str], now: float) -> None:
    outage, counts = read_outage(connection)
    if not _is_over(outage, counts, away):
        return
    for round_id, panel in awaited.end_outage(connection):
        notices.plan(connection, round_id, _chasing(policy, panel, outage, now))
    if outage:
        shared.put(connection, shared.Key.OUTAGE, None)
        _tell(connection, outage.told, outages.ENDED, outage, counts, away, now)


def _is_over(outage: Outage | None, counts: list[Count], failing: Collection[str]) -> bool:
    """Neither the coordinator's giving up on its escalations nor an operator's clearing them ends it."""
    if _waiting(counts) or not _members(_left(counts)).isdisjoint(failing):
        return False
    return outage is None or any(member not in failing for member in outage.members)


def _advanced(
    outage: Outage | None, counts: list[Count], policy: Policy, now: float
) -> tuple[Outage | None, dict[str, str]]:
    waiting, left = _waiting(counts), _left(counts)
    lasting = [count for count in (*waiting, *left) if now - count.since >= _QUIET_S]
    if outage is None:
        if not lasting:
            return None, {}
        lasting = [*waiting, *left]
        outage = Outage(id=os.urandom(8).hex(), since=min(count.since for count in lasting))
    members = {*outage.members, *_members(lasting)}
    panels = sorted({*outage.panels, *(count.panel for count in lasting)})
    overdue = outage.overdue or bool(left) or any(count.until < now for count in waiting)
    present = (policy.panels[name] for name in panels if name in policy.panels)
    due = outages.contacts_due(
        outage, present, now, overdue=overdue, wider=len(members) > len(outage.members)
    )
    told = outage.told | dict.fromkeys(due, now)
    return replace(
        outage, members=tuple(sorted(members)), panels=tuple(panels), told=told, overdue=overdue
    ), due


def _chasing(policy: Policy, name: str, outage: Outage | None, now: float) -> Iterable[Planned]:
    """What is left is chased like any escalation. The outage's last alert stands for its first notice."""
    if (panel := policy.panels.get(name)) is None:
        return
    for planned in plan_notices(panel, now):
        if not (outage and planned.contact in outage.told):
            yield planned
        elif panel.remind_every_s:
            yield Planned(planned.contact, NoticeEvent.REMINDER, now + panel.remind_every_s)


def _tell(
    connection: Connection,
    contacts: Iterable[str],
    event: str,
    outage: Outage,
    counts: list[Count],
    away: Collection[str],
    now: float,
) -> None:
    toll, over = _toll(outage, counts), event == outages.ENDED
    words = outages.once_over(outage, toll, away) if over else outages.while_it_lasts(outage, toll, event)
    severity = Severity.LOW if over and not toll.left else Severity.HIGH
    alert = Alert(
        event=event, severity=severity, at=now, facts=outages.facts(outage, toll), **words._asdict()
    )
    alerts.plan(connection, alert, IncidentSettings(), contacts)


def _waiting(counts: list[Count]) -> list[Count]:
    return [count for count in counts if count.open and count.state == State.WAITING]


def _left(counts: list[Count]) -> list[Count]:
    return [count for count in counts if count.open and count.state == State.LEFT]


def _members(counts: Iterable[Count]) -> set[str]:
    return {member for count in counts for member in count.members.split()}


def _toll(outage: Outage, counts: list[Count]) -> Toll:
    found: Counter[str] = Counter({State.DISAGREED: outage.departed})
    for count in counts:
        found[count.state if count.open or count.state == State.HEALED else "closed"] += count.rounds
    return Toll(*(found[name] for name in Toll._fields))
