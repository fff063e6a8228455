"""The statements of every round, for which SQLAlchemy's own work would cost more than SQLite's."""

import sqlite3
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from sqlalchemy import Connection, Insert, Select, Update
from sqlalchemy.dialects import sqlite
from sqlalchemy.exc import DBAPIError


class Prepared:
    """On SQLite it goes straight to the driver, so its columns must be text, bytes or numbers.

    An insert names the `columns` that it fills.
    """

    def __init__(
        self, statement: "Select[*tuple[Any, ...]] | Insert | Update", columns: Sequence[str] = ()
    ) -> None:
        self._statement = statement
        self._columns = list(columns)

    def rows(self, connection: Connection, values: Mapping[str, object]) -> list[Sequence[Any]]:
        """For a statement that finds one row at most, since SQLite then meets any failure at once."""
        return list(self._run(connection, values))

    def change(self, connection: Connection, values: Mapping[str, object]) -> int:
        """For an update, it returns the number of rows that it changed."""
        return int(self._run(connection, values).rowcount)

    def _run(self, connection: Connection, values: Mapping[str, object]) -> Any:
        if connection.dialect.name != "sqlite":
            return connection.execute(self._statement, values)
        sql, constants = self._for_sqlite
        return run_on_sqlite(connection, sql, {**constants, **values})

    @cached_property
    def _for_sqlite(self) -> tuple[str, dict[str, object]]:
        compiled = self._statement.compile(
            dialect=sqlite.dialect(paramstyle="named"), column_keys=self._columns
        )
        constants = {name: bind.value for bind, name in compiled.bind_names.items() if not bind.required}
        return str(compiled), constants


def run_on_sqlite(connection: Connection, sql: str, values: Mapping[str, object]) -> sqlite3.Cursor:
    """It fails as SQLAlchemy would."""
    driver: Any = connection.connection.driver_connection
    try:
        cursor: sqlite3.Cursor = driver.execute(sql, values)
    except sqlite3.Error as error:
        raise DBAPIError.instance(sql, None, error, sqlite3.Error) from None
    return cursor
