"""Figures about the whole store, for metrics. Each is read through an index, or from a bounded sample."""

from collections.abc import Collection
from typing import NamedTuple

import msgspec
from sqlalchemy import Connection, Executable, func, select, true

from venire.incidents.incident import Incident
from venire.memory.lifecycle import Change
from venire.memory.standing import Standing
from venire.store.incidents import records as incident_records
from venire.store.incidents import suspects
from venire.store.incidents.tables import incidents
from venire.store.memory.entries import chunks
from venire.store.probes import member_records
from venire.store.rounds.awaited import heals
from venire.store.tables import authors, awaited, entries, lineage, reviews, rounds

SAMPLED_ENTRIES = 2_000
TIMED_INCIDENTS = 100
TIMED_WITHIN_S = 30 * 86_400.0

_KEPT = entries.c.fingerprint.is_not(None)  # not withdrawn
_STANDINGS = select(entries.c.id, entries.c.standing)
_DECODER = msgspec.json.Decoder(Standing)


class Backlog(NamedTuple):
    escalations: int
    oldest_at: float
    awaiting: int = 0  # those of them that will be asked again by themselves


class Figures(NamedTuple):
    backlog: dict[str, Backlog]  # by panel
    trust: dict[str, float]  # by member
    suspended: frozenset[str]
    entries: int
    sampled: list[str]
    standings: dict[str, Standing]  # of the sample and its ancestors
    quarantined: int
    frozen: frozenset[str]
    suspects: int
    phases: dict[str, int]  # how many incidents are in each
    recent: list[Incident]


def answers(connection: Connection) -> None:
    """Raises unless the store can be read."""
    connection.execute(select(rounds.c.id).limit(1)).all()


def read(connection: Connection, now: float) -> Figures:
    # An id is a hash, so the first ids are a fair sample, and the same one for every replica.
    sample = _decoded(connection, _STANDINGS.where(_KEPT).order_by(entries.c.id).limit(SAMPLED_ENTRIES))
    ancestors = _load(connection, {name for own in sample.values() for name in own.ancestors} - sample.keys())
    phases = select(incidents.c.phase, func.count()).group_by(incidents.c.phase)
    return Figures(
        backlog=_backlog(connection, now),
        trust={row.name: row.weight for row in connection.execute(select(authors))},
        suspended=member_records.suspended(connection),
        entries=_kept_entries(connection),
        sampled=list(sample),
        standings=sample | ancestors,
        quarantined=_quarantined(connection),
        frozen=incident_records.frozen(connection),
        suspects=suspects.waiting(connection),
        phases={row[0]: row[1] for row in connection.execute(phases)},
        recent=incident_records.latest(
            connection, TIMED_INCIDENTS, ended_too=True, since=now - TIMED_WITHIN_S
        ),
    )


def _backlog(connection: Connection, now: float) -> dict[str, Backlog]:
    query = select(rounds.c.panel, func.count(), func.min(rounds.c.decided_at)).where(rounds.c.open == true())
    found = connection.execute(query.group_by(rounds.c.panel)).all()
    healing = query.join(awaited).where(heals(now))
    awaiting = {panel: n for panel, n, _ in connection.execute(healing.group_by(rounds.c.panel))}
    return {panel: Backlog(n, at, awaiting.get(panel, 0)) for panel, n, at in found}


def _kept_entries(connection: Connection) -> int:
    """A count with no condition needs only the smallest index, and few entries are withdrawn."""
    every = select(func.count()).select_from(entries)
    return (connection.scalar(every) or 0) - (connection.scalar(every.where(~_KEPT)) or 0)


def _quarantined(connection: Connection) -> int:
    """No column says so. But every quarantine leaves a review, and the standing says if it still holds."""
    ever = select(reviews.c.entry_id).where(reviews.c.event == Change.QUARANTINE.value)
    rows = connection.execute(_STANDINGS.where(entries.c.id.in_(ever), _KEPT))
    held = {name for name, data in rows if (own := _decode(data)) and own.quarantined_for}
    below = select(entries.c.id).join(lineage, lineage.c.descendant == entries.c.id).where(_KEPT)
    for part in chunks(held):
        held.update(connection.scalars(below.where(lineage.c.ancestor.in_(part))))
    return len(held)


def _load(connection: Connection, ids: Collection[str]) -> dict[str, Standing]:
    parts = (_decoded(connection, _STANDINGS.where(entries.c.id.in_(part))) for part in chunks(ids))
    return {name: own for part in parts for name, own in part.items()}


def _decoded(connection: Connection, query: Executable) -> dict[str, Standing]:
    return {name: own for name, data in connection.execute(query) if (own := _decode(data))}


def _decode(data: bytes) -> Standing | None:
    """A damaged row is for the scans to find, and must not take the metrics down."""
    try:
        return _DECODER.decode(data)
    except (msgspec.DecodeError, TypeError, UnicodeError):
        return None
