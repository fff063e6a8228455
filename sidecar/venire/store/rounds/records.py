"""Requests and their rounds. Each function is one transaction's work."""

from dataclasses import dataclass

from sqlalchemy import Connection, bindparam, delete, func, insert, select, tuple_, update

from venire.errors import ConflictError, RefusedError
from venire.store.backends.prepared import Prepared
from venire.store.tables import requests, rounds

ERASED = "erased"  # in the place of a fingerprint
FOREVER = 2.0**40
_ANNOUNCED = b""  # in the place of a signed request


@dataclass(frozen=True, slots=True)
class RequestKey:
    caller: str
    id: str
    fingerprint: str
    subject: str | None = None
    deed: str | None = None  # a hash of the caller, the panel and the action, if it is a real one

    @property
    def query(self) -> str:
        """What makes two requests the same query. For an action, no rewording or new evidence does."""
        return self.deed or self.fingerprint

    def row(self) -> dict[str, object]:
        return {
            "caller": self.caller,
            "id": self.id,
            "fingerprint": self.fingerprint,
            "subject": self.subject,
        }

    def require_same(self, fingerprint: str, subject: str | None) -> None:
        if fingerprint == ERASED:
            raise RefusedError(f"The text of request {self.id!r} was erased. To ask again, use a new id.")
        if (fingerprint, subject) != (self.fingerprint, self.subject):
            raise ConflictError(
                f"Request id {self.id!r} was used for another question, evidence, panel or subject. Use a "
                "new id."
            )


@dataclass(frozen=True, slots=True)
class History:
    decided: str | None  # the round of this very request
    standing: str | None  # an earlier round on the same query, whose decision still stands
    attempts: int


@dataclass(frozen=True, slots=True)
class Progress:
    round_id: str | None
    open: bool
    erased: bool


@dataclass(frozen=True, slots=True)
class NewRound:
    id: str
    caller: str
    panel: str
    fingerprint: str
    reason: str | None
    open: bool
    decided_at: float
    bundle: bytes
    shadow: bool = False
    stands_until: float = 0.0
    expires_at: float | None = None
    summary: bytes = b""


# Building a statement costs more than running it, so those of every round are built once.
_THIS_REQUEST = (requests.c.caller == bindparam("who")) & (requests.c.id == bindparam("request"))
_SAME_QUERY = rounds.c.fingerprint == bindparam("query")
_REQUEST = Prepared(select(*requests.c["fingerprint", "subject", "round_id"]).where(_THIS_REQUEST))
_HISTORY = Prepared(
    select(
        select(requests.c.fingerprint).where(_THIS_REQUEST).scalar_subquery(),
        select(requests.c.subject).where(_THIS_REQUEST).scalar_subquery(),
        select(requests.c.round_id).where(_THIS_REQUEST).scalar_subquery(),
        select(func.min(rounds.c.id))
        .where(_SAME_QUERY, rounds.c.stands_until > bindparam("now"))
        .scalar_subquery(),
        select(func.count()).where(_SAME_QUERY).scalar_subquery(),
    )
)
_PROGRESS = (
    select(requests.c.round_id, requests.c.fingerprint, rounds.c.open)
    .select_from(requests.outerjoin(rounds))
    .where(_THIS_REQUEST, requests.c.bundle.is_distinct_from(_ANNOUNCED))
)
_BUNDLE = select(rounds.c.bundle).where(rounds.c.id == bindparam("round"))
_DECIDE = update(requests).where(_THIS_REQUEST).values(round_id=bindparam("round"), bundle=None)
_ADD_REQUEST = insert(requests)
_ADD_DECIDED = Prepared(_ADD_REQUEST, ("caller", "id", "fingerprint", "subject", "round_id"))
_ADD_ROUND = Prepared(insert(rounds), NewRound.__match_args__)


def history(connection: Connection, key: RequestKey, now: float) -> History:
    [found] = _HISTORY.rows(
        connection, {"who": key.caller, "request": key.id, "query": key.query, "now": now}
    )
    if found[0]:
        key.require_same(found[0], found[1])
    return History(*found[2:])


def accept(connection: Connection, key: RequestKey, bundle: bytes, roster_version: int) -> None:
    """Keep a request until it is decided."""
    signed = {"bundle": bundle, "roster_version": roster_version}
    if _known(connection, key)[0]:
        announced = update(requests).where(_THIS_REQUEST, requests.c.bundle == _ANNOUNCED)
        connection.execute(announced.values(signed), {"who": key.caller, "request": key.id})
    else:
        connection.execute(_ADD_REQUEST, key.row() | signed)


def announce(connection: Connection, key: RequestKey) -> None:
    """Let an erasure find a request whose caller waits for it. With no text kept, nobody takes it up."""
    if not _known(connection, key)[0]:
        connection.execute(_ADD_REQUEST, key.row() | {"bundle": _ANNOUNCED})


def retract(connection: Connection, key: RequestKey) -> None:
    """Free the id of a request that was only announced."""
    announced = delete(requests).where(_THIS_REQUEST, requests.c.bundle == _ANNOUNCED)
    connection.execute(announced, {"who": key.caller, "request": key.id})


def record(connection: Connection, key: RequestKey, round_: NewRound) -> bytes:
    """The certificate that stands: this one, unless the request was decided in the meantime."""
    known, decided = _known(connection, key)
    if decided:
        return certificate(connection, decided)
    _ADD_ROUND.change(connection, {name: getattr(round_, name) for name in NewRound.__match_args__})
    _link(connection, key, known, round_.id)
    return round_.bundle


def join(connection: Connection, key: RequestKey, round_id: str) -> bytes:
    """Give a request the decision of an earlier round."""
    known, decided = _known(connection, key)
    if not decided:
        _link(connection, key, known, round_id)
    return certificate(connection, decided or round_id)


def certificate(connection: Connection, round_id: str) -> bytes:
    return bytes(connection.execute(_BUNDLE, {"round": round_id}).scalar_one())


def latest_certificate(connection: Connection, fingerprint: str) -> bytes | None:
    query = select(rounds.c.bundle).where(rounds.c.fingerprint == fingerprint)
    found = connection.scalar(query.order_by(rounds.c.decided_at.desc()).limit(1))
    return None if found is None else bytes(found)


def latest_on_same_query(connection: Connection, round_id: str) -> tuple[str, float]:
    """The id of the last round on this round's query, which may be itself, and until when that stands."""
    this = rounds.alias()
    fingerprint = select(this.c.fingerprint).where(this.c.id == round_id).scalar_subquery()
    query = select(rounds.c.id, rounds.c.stands_until).where(rounds.c.fingerprint == fingerprint)
    found = connection.execute(query.order_by(rounds.c.decided_at.desc()).limit(1)).one()
    return found.id, found.stands_until


def progress(connection: Connection, caller: str, request_id: str) -> Progress | None:
    found = connection.execute(_PROGRESS, {"who": caller, "request": request_id}).first()
    return Progress(found.round_id, bool(found.open), found.fingerprint == ERASED) if found else None


def undecided(connection: Connection, after: tuple[str, str], most: int) -> list[tuple[str, str]]:
    """A page of the callers and ids of the requests that wait."""
    key = (requests.c.caller, requests.c.id)
    query = select(*key).where(
        requests.c.round_id.is_(None), requests.c.bundle != _ANNOUNCED, tuple_(*key) > after
    )
    return [(row.caller, row.id) for row in connection.execute(query.order_by(*key).limit(most))]


def accepted(connection: Connection, caller: str, request_id: str) -> tuple[bytes, int] | None:
    """The signed request and its roster version, while it is undecided."""
    query = select(requests.c.bundle, requests.c.roster_version).where(_THIS_REQUEST)
    found = connection.execute(query, {"who": caller, "request": request_id}).first()
    return (found.bundle, found.roster_version) if found and found.bundle else None


def _known(connection: Connection, key: RequestKey) -> tuple[bool, str | None]:
    found = _REQUEST.rows(connection, {"who": key.caller, "request": key.id})
    if not found:
        return False, None
    [(fingerprint, subject, round_id)] = found
    key.require_same(fingerprint, subject)
    return True, round_id


def _link(connection: Connection, key: RequestKey, known: bool, round_id: str) -> None:
    if known:
        connection.execute(_DECIDE, {"who": key.caller, "request": key.id, "round": round_id})
    else:
        _ADD_DECIDED.change(connection, key.row() | {"round_id": round_id})
