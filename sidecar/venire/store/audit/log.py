"""The records of the audit log."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from msgspec.structs import replace
from sqlalchemy import ColumnElement, Connection, LargeBinary, bindparam, cast, insert, select

from venire.attest.audit import Record, decode_record
from venire.errors import AttestationError
from venire.store.audit.tables import audit_nodes, audit_records
from venire.store.backends.prepared import Prepared


class Head(NamedTuple):
    size: int = 0
    seal: bytes = b""  # of the last record


class Sealed(NamedTuple):
    number: int
    record: bytes
    seal: bytes


class ExaminedRow(NamedTuple):
    """A row, with all that bears on it."""

    sealed: Sealed
    columns: dict[str, Any]
    nodes: bytes | None
    earlier_state: str | None  # of its subject
    is_latest: bool  # no later record gives its subject a state


@dataclass(frozen=True, slots=True)
class Filter:
    subject: str = ""  # or its start
    name: str = ""  # as the actor, or as a member
    kind: str = ""  # or its start
    since: float = 0.0
    until: float = 0.0  # 0 is no end

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        for column, start in ((_ROW.subject, self.subject), (_ROW.kind, self.kind)):
            if start:
                yield column.startswith(start, autoescape=True)
        if self.name:
            yield _ROW.names.contains(f" {self.name} ", autoescape=True)
        if self.since:
            yield _ROW.at >= self.since
        if self.until:
            yield _ROW.at < self.until


def as_bytes(column: ColumnElement[Any]) -> ColumnElement[bytes]:
    """SQLite lets an edit leave text or a number in a binary column, which must be reported and not crash."""
    return cast(column, LargeBinary)


_ROW, _OTHER = audit_records.c, audit_records.alias("other").c
_FOUND_BY = ("at", "kind", "subject", "names", "state")
_SEALED = select(_ROW.number, as_bytes(_ROW.record), as_bytes(_ROW.seal))
_HEAD = Prepared(select(_ROW.number, as_bytes(_ROW.seal)).order_by(_ROW.number.desc()).limit(1))
_SEAL = select(as_bytes(_ROW.seal)).where(_ROW.number == bindparam("number"))
_HISTORY = (
    select(as_bytes(_ROW.record))
    .where(_ROW.subject == bindparam("subject"), _ROW.number < bindparam("end"))
    .order_by(_ROW.number)
)
_OF_SUBJECT = _SEALED.where(_ROW.subject == bindparam("subject"))
_LATEST = _OF_SUBJECT.order_by(_ROW.number.desc()).limit(1)
_SINCE = _OF_SUBJECT.where(_ROW.number >= bindparam("start")).order_by(_ROW.number)
_ADD = insert(audit_records)
_ADD_ONE = Prepared(_ADD, (*_FOUND_BY, *Sealed._fields))
_SAME_SUBJECT = select(_OTHER.state).where(_OTHER.subject == _ROW.subject, _OTHER.state.is_not(None))
_EXAMINED = _SEALED.add_columns(
    as_bytes(audit_nodes.c.hashes),
    _SAME_SUBJECT.where(_OTHER.number < _ROW.number)
    .order_by(_OTHER.number.desc())
    .limit(1)
    .scalar_subquery(),
    _SAME_SUBJECT.where(_OTHER.number > _ROW.number).exists(),
    *audit_records.c[_FOUND_BY],
).select_from(audit_records.outerjoin(audit_nodes, audit_nodes.c.number == _ROW.number))
NO_END = 2**63 - 1


def found_by(record: Record) -> dict[str, Any]:
    names = f" {' '.join((record.actor, *record.members))} "
    return dict(zip(_FOUND_BY, (record.at, record.kind, record.subject, names, record.state), strict=True))


def head(connection: Connection) -> Head:
    found = _HEAD.rows(connection, {})
    return Head(found[0][0] + 1, found[0][1]) if found else Head()


def holds(connection: Connection, earlier: Head) -> bool:
    return not earlier.size or connection.scalar(_SEAL, {"number": earlier.size - 1}) == earlier.seal


def add(connection: Connection, rows: Sequence[tuple[Record, Sealed]]) -> None:
    values = [found_by(record) | sealed._asdict() for record, sealed in rows]
    if len(values) == 1:
        _ADD_ONE.change(connection, values[0])
    elif values:
        connection.execute(_ADD, values)


def sealed_from(connection: Connection, start: int, most: int) -> list[Sealed]:
    query = _SEALED.where(_ROW.number >= start).order_by(_ROW.number).limit(most)
    return [Sealed(*row) for row in connection.execute(query)]


def examined_after(connection: Connection, after: int | None, most: int) -> list[ExaminedRow]:
    query = _EXAMINED if after is None else _EXAMINED.where(_ROW.number > after)
    return [
        ExaminedRow(Sealed(*row[:3]), dict(zip(_FOUND_BY, row[6:], strict=True)), row[3], row[4], not row[5])
        for row in connection.execute(query.order_by(_ROW.number).limit(most))
    ]


def history(connection: Connection, subject: str, end: int) -> list[bytes]:
    return list(connection.scalars(_HISTORY, {"subject": subject, "end": end}))


def latest(connection: Connection, subject: str) -> Record | None:
    return next(_readable(connection.execute(_LATEST, {"subject": subject}).all()), None)


def since(connection: Connection, subject: str, start: int) -> list[Record]:
    return list(_readable(connection.execute(_SINCE, {"subject": subject, "start": start}).all()))


def _readable(rows: Sequence[Sequence[Any]]) -> Iterator[Record]:
    """A damaged record must not stop the coordinator, which is needed to find it."""
    for number, data, _ in rows:
        with contextlib.suppress(AttestationError):
            yield replace(decode_record(data), number=number)


def has(connection: Connection, subject: str, kind: str) -> bool:
    query = select(_ROW.number).where(_ROW.subject == subject, _ROW.kind == kind).limit(1)
    return connection.scalar(query) is not None


def with_state(connection: Connection, subjects: Sequence[str]) -> set[str]:
    query = select(_ROW.subject).where(_ROW.subject.in_(subjects), _ROW.state.is_not(None))
    return set(connection.scalars(query.distinct()))


def subjects_starting(connection: Connection, start: str, most: int) -> list[str]:
    """For subjects whose ids are hexadecimal."""
    query = select(_ROW.subject).where(_ROW.subject >= start, _ROW.subject < f"{start}g")
    return list(connection.scalars(query.distinct().order_by(_ROW.subject).limit(most)))


def matching(
    connection: Connection, wanted: Filter, numbers: range, most: int, *, latest_first: bool = False
) -> list[Sealed]:
    """`numbers` bounds the work, since few filters have an index."""
    query = _SEALED.where(_ROW.number >= numbers.start, _ROW.number < numbers.stop, *wanted.conditions())
    query = query.order_by(_ROW.number.desc() if latest_first else _ROW.number)
    return [Sealed(*row) for row in connection.execute(query.limit(most))]
