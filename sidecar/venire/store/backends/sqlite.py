"""A store in one SQLite file, for one coordinator."""

import os
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, NullPool, Table, create_engine, event, func, select, text
from sqlalchemy.exc import OperationalError

from venire.store.backends.backend import Host, failure
from venire.store.backends.prepared import run_on_sqlite

_PRAGMAS = (
    "busy_timeout = 10000",
    "journal_mode = WAL",
    "synchronous = FULL",  # a commit is on disk before it returns
    "foreign_keys = ON",
    "secure_delete = ON",
)


class Sqlite:
    begin_read = "BEGIN"
    begin_write = "BEGIN IMMEDIATE"

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if not path.exists():  # closing a file drops every lock that this process has on it
                os.close(os.open(path, os.O_CREAT | os.O_RDONLY, 0o600))
        except OSError as error:
            raise failure(self.name, error) from None
        self.engine = create_engine(
            URL.create("sqlite", database=self.name),
            hide_parameters=True,
            poolclass=NullPool,
            connect_args={"check_same_thread": False},
        )
        event.listen(self.engine, "connect", _prepare)

    def begin(self, connection: Connection, statement: str, *, holds_locks: bool) -> None:
        run_on_sqlite(connection, statement, {})

    def look_elsewhere(self) -> None:
        """A file has one place."""

    def survey(self) -> list[Host]:
        return []

    def keep_others_out(self, connection: Connection) -> bool:
        try:
            for statement in (
                "PRAGMA busy_timeout = 1000",
                "PRAGMA locking_mode = EXCLUSIVE",
                "BEGIN EXCLUSIVE",
                "COMMIT",
            ):
                connection.exec_driver_sql(statement)
        except OperationalError as error:
            if getattr(error.orig, "sqlite_errorname", "") != "SQLITE_BUSY":
                raise
            return False
        return True

    def last_number(self, connection: Connection, table: Table) -> int:
        given = text("SELECT seq FROM sqlite_sequence WHERE name = :name").bindparams(name=table.name)
        return int(connection.scalar(given) or connection.scalar(select(func.max(table.c.number))) or 0)

    def set_last_number(self, connection: Connection, table: Table, number: int) -> None:
        if table.dialect_options["sqlite"]["autoincrement"]:
            values = {"name": table.name, "number": number}
            connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
            connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :number)"), values)


def empty_log(connection: Connection) -> bool:
    """False if a reader still needs it."""
    return not connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()[0]


def _prepare(connection: Any, _record: object) -> None:
    connection.isolation_level = None  # we say BEGIN ourselves; the driver would leave reads and DDL outside
    for pragma in _PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")
