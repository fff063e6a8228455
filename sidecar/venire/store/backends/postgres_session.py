"""One connection to PostgreSQL, direct or through a pooler, which knows what server is at its other end.

A pooler may hand a session to another client whenever it is outside a transaction. So the connection that
holds the locks is pinned: each of its transactions ends by beginning the next, and it never is outside one.
"""

import contextlib
import socket
from typing import Any, NamedTuple

import psycopg
from psycopg.pq import TransactionStatus

from venire.limits import STORE_SILENCE_S
from venire.store.backends.backend import Timeline

POOLED = " (pooled)"  # added to `application_name`, as such a session outlives its client

_SERVER = (
    "SELECT extract(epoch FROM pg_postmaster_start_time())::text, pg_is_in_recovery(), "
    "current_setting('default_transaction_read_only')::boolean"
)
# A pooler makes up the process id that it tells a client, since it has no session for it yet.
_GREETING = f"""
    {_SERVER}, CASE WHEN pg_backend_pid() <> %s THEN
        set_config('application_name', current_setting('application_name') || '{POOLED}', false)
    END IS NOT NULL
"""
# The control file's own timeline is the old one until the first checkpoint after a promotion has ended.
_TIMELINE = (
    "SELECT system_identifier, left(pg_walfile_name(pg_current_wal_lsn()), 8) FROM pg_control_system()"
)
# PgBouncer ends the session of a client that left in a transaction. Another pooler may lend it out again.
_DROP_STRAY_LOCKS = "SELECT pg_advisory_unlock_all()"
_PIN = (
    f"BEGIN ISOLATION LEVEL READ COMMITTED; {_DROP_STRAY_LOCKS}; "
    f"SET idle_in_transaction_session_timeout = '{STORE_SILENCE_S}s'; COMMIT AND CHAIN"
)


class Server(NamedTuple):
    started_at: str  # which tells one server from another, whatever the name or the pooler before it
    is_standby: bool
    is_read_only: bool

    @property
    def problem(self) -> str:
        """Empty if it takes writes."""
        return "is a standby" if self.is_standby else "is read-only" if self.is_read_only else ""


class Session(psycopg.Connection[Any]):
    address = ""
    server: Server  # as it was when this connected
    timeline: Timeline | None = None  # of a server that takes writes, and tells
    _is_pooled = _is_pinned = False
    _socket: socket.socket | None = None

    def greet(self, address: str) -> None:
        self.address = address
        # libpq closes its descriptor on any error, after which the number may be another connection's.
        self._socket = socket.fromfd(self.fileno(), socket.AF_INET, socket.SOCK_STREAM)
        *server, self._is_pooled = self._last_row(_GREETING % self.info.backend_pid)
        self.server = Server(*server)
        if self._is_pooled:
            self.prepare_threshold = None
        if not self.server.problem:
            self.timeline = self._timeline()

    def begin(self, statement: str, holds_locks: bool) -> Server:
        """Runs the statement, and gives the server that it ran on, as that is now."""
        if self._is_pinned and not self._in_transaction:
            raise psycopg.OperationalError("the pooler took back the session that held the locks")
        if self._is_pooled and holds_locks and not self._is_pinned:
            self.execute(_PIN.encode())
            self._is_pinned = True
        if self._is_pinned and statement.startswith("BEGIN"):
            statement = f"COMMIT; {statement}"  # one message, so the pooler sees no gap
        elif self._is_pooled and not holds_locks:
            statement = f"{statement}; {_DROP_STRAY_LOCKS}"
        return Server(*self._last_row(f"{statement}; {_SERVER}"))

    def commit(self) -> None:
        if self._is_pinned:
            self.execute(b"COMMIT AND CHAIN")
        else:
            super().commit()

    def rollback(self) -> None:
        if self._is_pinned and self._in_transaction:
            self.execute(b"ROLLBACK AND CHAIN")
        else:
            super().rollback()

    def cut(self) -> None:
        """From any thread. A statement that waits for the server then fails."""
        with contextlib.suppress(OSError):
            if self._socket:
                self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        super().close()
        if self._socket:
            self._socket.close()

    @property
    def _in_transaction(self) -> bool:
        return self.info.transaction_status in (TransactionStatus.INTRANS, TransactionStatus.INERROR)

    def _timeline(self) -> Timeline | None:
        try:
            system, number = self._last_row(_TIMELINE)
        except psycopg.Error:
            if self.closed:
                raise
            return None  # a managed service may withhold these functions
        return Timeline(system, int(number, 16))

    def _last_row(self, statements: str) -> Any:
        cursor = self.execute(statements.encode(), prepare=False)
        while cursor.nextset():
            pass
        return cursor.fetchone()
