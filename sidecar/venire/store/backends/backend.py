"""What differs between SQLite and PostgreSQL, and how a failure of either reads."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from sqlalchemy import Connection, Engine, Table
from sqlalchemy.exc import DBAPIError

from venire.errors import UnavailableError


class Timeline(NamedTuple):
    system: int  # which a primary shares with its standbys
    number: int  # which a promotion raises, and a restart does not

    def precedes_any(self, others: Iterable["Timeline | None"]) -> bool:
        return any(system == self.system and number > self.number for system, number in filter(None, others))


class Host(NamedTuple):
    """One of the addresses that a store's URL stands for."""

    address: str
    server: str | None  # the same for two addresses of one server. None if it does not answer
    problem: str  # why it takes no writes
    timeline: Timeline | None = None


class Backend(Protocol):
    engine: Engine
    name: str  # fit for a message: it holds no password
    begin_read: str  # a snapshot
    begin_write: str  # waits until no other process writes

    def begin(self, connection: Connection, statement: str, *, holds_locks: bool) -> None:
        """Runs the statement. On a server that is not the primary, it drops the connection and raises."""

    def look_elsewhere(self) -> None:
        """For when the server hangs. If another has become the primary, every connection is cut."""

    def survey(self) -> list[Host]:
        """Tries every host. A file has none."""

    def keep_others_out(self, connection: Connection) -> bool:
        """Before a transaction. False if a coordinator has the store open."""

    def last_number(self, connection: Connection, table: Table) -> int:
        """The highest `number` that the table ever gave out, even if that row is gone."""

    def set_last_number(self, connection: Connection, table: Table, number: int) -> None: ...


def backend_of(place: Path | str) -> Backend:
    if isinstance(place, Path):
        from venire.store.backends.sqlite import Sqlite

        return Sqlite(place)
    try:
        from venire.store.backends.postgres import Postgres
    except ImportError:
        raise UnavailableError(
            "The driver for PostgreSQL is not installed. Install Venire with its `postgres` extra: "
            'pip install ".[coordinator,postgres]" in a checkout.'
        ) from None
    return Postgres(place)


def failure(name: str, error: OSError | DBAPIError) -> UnavailableError:
    """Only the first line: PostgreSQL goes on to quote the row."""
    cause = str(error.orig if isinstance(error, DBAPIError) else error.strerror).partition("\n")[0]
    return UnavailableError(f"The store at {name} cannot be used: {cause.rstrip('.')}.")
