"""How an escalation ends."""

from sqlalchemy import Connection, select, true, update

from venire.errors import RefusedError
from venire.store.rounds import notices
from venire.store.rounds.records import NewRound
from venire.store.rounds.search import StoredRound, find
from venire.store.tables import rounds


def find_open(connection: Connection, round_id: str) -> StoredRound:
    return require_open(find(connection, round_id))


def require_open(found: StoredRound) -> StoredRound:
    if found.open:
        return found
    if found.reason is None:
        raise RefusedError(f"Round {found.id} reached consensus, so there is nothing to resolve.")
    if found.shadow:
        raise RefusedError(f"Round {found.id} is a shadow round, which waits for nobody.")
    raise RefusedError(
        f"Round {found.id} is resolved already, or has expired. `venire show {found.id[:12]}` says how."
    )


def settle(
    connection: Connection,
    round_id: str,
    bundle: bytes,
    stands_until: float,
    now: float,
    replacing: bytes | None = None,
) -> None:
    """Of two operators, or an operator and the expiry or the committee, only the first succeeds."""
    require_unchanged(connection, round_id, replacing)
    closed = {"open": False, "bundle": bundle, "stands_until": stands_until, "expires_at": None}
    connection.execute(update(rounds).where(rounds.c.id == round_id).values(closed))
    notices.plan_closing(connection, round_id, now)


def replace(connection: Connection, row: NewRound, replacing: bytes) -> None:
    """With the certificate of a later hearing, which closes the escalation if it is a consensus.

    The row keeps its time, by which pages are turned and the rounds on one query are ordered.
    """
    require_unchanged(connection, row.id, replacing)
    changed = ("reason", "open", "bundle", "stands_until", "expires_at", "summary")
    values = {name: getattr(row, name) for name in changed}
    connection.execute(update(rounds).where(rounds.c.id == row.id).values(values))
    if not row.open:
        notices.plan_closing(connection, row.id, row.decided_at)


def changed_error(round_id: str) -> RefusedError:
    return RefusedError(
        f"Round {round_id} was asked again meanwhile, and has other ballots now. Read it again."
    )


def require_unchanged(connection: Connection, round_id: str, bundle: bytes | None) -> None:
    if bundle not in (find_open(connection, round_id).bundle, None):
        raise changed_error(round_id)


def overdue(connection: Connection, now: float, most: int) -> list[str]:
    query = select(rounds.c.id).where(rounds.c.open == true(), rounds.c.expires_at <= now)
    return list(connection.scalars(query.limit(most)))
