"""The open escalations that are to be put to their committees again, and the members that they wait for."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, delete, false, func, insert, or_, select, true, update

from venire.store.tables import awaited, rounds

_ROW = awaited.c


class State(StrEnum):
    """A row of an outage outlives its wait, so that the outage's last alert can count it."""

    WAITING = "waiting"
    HEALED = "healed"
    DISAGREED = "disagreed"  # it was heard, and is now an escalation like any other
    LEFT = "left"  # it cannot be asked again by itself


class Awaited(NamedTuple):
    round_id: str
    members: str  # between spaces
    in_outage: bool  # its contacts hear of the outage, and not of this round
    until: float
    due_at: float = 0.0
    attempts: int = 0
    operator: str | None = None  # who asked for the next hearing
    state: str = State.WAITING


class Count(NamedTuple):
    state: str
    open: bool
    panel: str
    members: str
    rounds: int
    since: float
    until: float


_JOINED = awaited.join(rounds, rounds.c.id == _ROW.round_id)
_AWAITED = select(*(_ROW[name] for name in Awaited._fields))
_OPEN = _AWAITED.select_from(_JOINED).where(rounds.c.open == true())
_ANY = select(_ROW.round_id).limit(1)


def put(connection: Connection, row: Awaited) -> None:
    remove(connection, row.round_id)
    connection.execute(insert(awaited), row._asdict())


def remove(connection: Connection, round_id: str) -> None:
    connection.execute(delete(awaited).where(_ROW.round_id == round_id))


def find(connection: Connection, round_id: str) -> Awaited | None:
    found = connection.execute(_AWAITED.where(_ROW.round_id == round_id)).first()
    return Awaited(*found) if found else None


def is_empty(connection: Connection) -> bool:
    return connection.scalar(_ANY) is None


def request(connection: Connection, round_id: str, operator: str) -> None:
    """A round that waits for no member gets a row for this one hearing."""
    row = find(connection, round_id) or Awaited(round_id, "", False, 0.0, state=State.LEFT)
    put(connection, row._replace(operator=operator))


def member_sets(connection: Connection, now: float) -> list[str]:
    query = _OPEN.where(_ROW.state == State.WAITING, _ROW.due_at <= now)
    return list(connection.scalars(query.with_only_columns(_ROW.members).distinct()))


def heals(now: float) -> ColumnElement[bool]:
    """Whether a row's round, while it is open, will be asked again unbidden."""
    return (_ROW.state == State.WAITING) & (_ROW.until > now)


def members_by_round(connection: Connection, now: float, round_ids: Collection[str]) -> dict[str, list[str]]:
    """Of those among them that will be asked again unbidden."""
    query = _OPEN.where(heals(now), _ROW.round_id.in_(round_ids))
    return {row.round_id: row.members.split() for row in connection.execute(query)}


def due(
    connection: Connection, ready: Collection[str], now: float, besides: Collection[str], most: int
) -> list[Awaited]:
    """Those that an operator asked for, and those whose `members` are in `ready`.

    One that was postponed goes behind the others, so a member that keeps failing holds up no other's rounds.
    """
    returned = (_ROW.state == State.WAITING) & (_ROW.due_at <= now) & _ROW.members.in_(ready)
    query = _OPEN.where(or_(_ROW.operator.is_not(None), returned), _ROW.round_id.not_in(besides))
    query = query.order_by(_ROW.operator.is_(None), _ROW.due_at, rounds.c.decided_at)
    return [Awaited(*row) for row in connection.execute(query.limit(most))]


def spent(connection: Connection, now: float, most: int) -> list[str]:
    """Rows outside an outage whose rounds have closed, or are too old."""
    over = (rounds.c.open == false()) | ((_ROW.until < now) & _ROW.operator.is_(None))
    query = select(_ROW.round_id).select_from(_JOINED).where(_ROW.in_outage == false(), over)
    return list(connection.scalars(query.limit(most)))


def remove_spent(connection: Connection, now: float, most: int) -> None:
    connection.execute(delete(awaited).where(_ROW.round_id.in_(spent(connection, now, most))))


def outage_counts(connection: Connection) -> list[Count]:
    kind = (_ROW.state, rounds.c.open, rounds.c.panel, _ROW.members)
    query = select(*kind, func.count(), func.min(rounds.c.decided_at), func.min(_ROW.until))
    query = query.select_from(_JOINED).where(_ROW.in_outage == true()).group_by(*kind)
    return [Count(*row) for row in connection.execute(query)]


def end_outage(connection: Connection) -> list[tuple[str, str]]:
    """Returns the id and the panel of each round that it leaves open, and that nobody was told of."""
    left = _OPEN.where(_ROW.in_outage == true(), _ROW.state == State.LEFT)
    found = connection.execute(left.with_only_columns(_ROW.round_id, rounds.c.panel)).all()
    connection.execute(update(awaited).where(_ROW.in_outage == true()).values(in_outage=False, until=0.0))
    return [(row[0], row[1]) for row in found]


def members_text(members: Iterable[str]) -> str:
    return " ".join(sorted(members))
