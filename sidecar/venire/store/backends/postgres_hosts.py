"""Finds the server that takes writes among a URL's hosts, and keeps every connection on that one.

libpq's `target_session_attrs` is not enough. It looks only when it connects, always starts from the first
host, and believes what a pooler remembers of an earlier server.
"""

import contextlib
import re
import threading
from collections.abc import Iterator, Sequence
from typing import Any
from weakref import WeakSet

import psycopg
import structlog
from psycopg.conninfo import conninfo_attempts

from venire.store.backends.backend import Host, Timeline
from venire.store.backends.postgres_session import Server, Session
from venire.store.backends.postgres_url import hosts_of

_LIBPQS_PREFACE = re.compile(r"^(connection (failed|is bad): )?(connection to server .*? failed: )?")
_FORMER = (
    "is the former primary, which lacks later writes. Bring the new one back. A coordinator that restarts "
    "before then takes the former, where a used approval can run its action again"
)

_Attempt = tuple[str, dict[str, Any]]  # an address, and the parameters that reach it

log = structlog.get_logger()


class Hosts:
    def __init__(self, parameters: dict[str, Any]) -> None:
        self._parameters = parameters
        self._changing = threading.Lock()
        self._sessions: WeakSet[Session] = WeakSet()
        self._primary: Server | None = None
        self._address = ""  # the primary's
        self._followed: set[Server] = set()
        self._timelines: frozenset[Timeline | None] = frozenset()  # of each server seen to take writes
        self._problems = ""  # of each host, when none took writes

    def connect(self) -> Session:
        """To the primary. If there is none, to a server that can be read, which is enough for a backup."""
        attempts = sorted(self._attempts(), key=lambda one: one[0] != self._address)
        problems, readable = [], None
        for tried, (address, attempt) in enumerate(attempts, 1):
            try:
                session = _open(address, attempt)
            except psycopg.Error as error:
                problems.append(f"{address}: {_cause(error)}" if len(attempts) > 1 else _cause(error))
                continue
            if not (session.server.problem or self._follow(session, attempts[tried:])):
                session.close()
                problems.append(f"{address} {_FORMER}")
                continue
            if readable:
                readable.close()
            if not session.server.problem:
                return session
            problems.append(f"{address} {session.server.problem}")
            readable = session
        self._problems = "; ".join(problems)
        if readable:
            return readable
        raise psycopg.OperationalError(self._problems)

    def look_elsewhere(self) -> None:
        """The wait may be only a long write, which goes on unless another server takes writes."""
        for session in _visit(sorted(self._attempts(), key=lambda one: one[0] == self._address)):
            if not session.server.problem and session.server != self._primary and self._follow(session):
                return

    def problem_with(self, session: Session, server: Server) -> str:
        """Empty if a transaction that began on this server may go on."""
        if not server.problem:
            return "" if server == self._primary else "another server has become the primary"
        found = self._problems if server == session.server else f"{session.address} {server.problem}"
        return f"no server takes writes ({found})"

    def survey(self) -> Iterator[Host]:
        for address, attempt in self._attempts():
            try:
                with contextlib.closing(_open(address, attempt)) as session:
                    yield Host(address, session.server.started_at, session.server.problem, session.timeline)
            except psycopg.Error as error:
                yield Host(address, None, _cause(error))

    def _attempts(self) -> list[_Attempt]:
        """One for each address of each host. Names are looked up anew, as a failover may move them."""
        return [
            (hosts_of({**one, "host": one.get("hostaddr") or one.get("host")}), one)
            for one in conninfo_attempts(self._parameters)
        ]

    def _follow(self, session: Session, untried: Sequence[_Attempt] = ()) -> bool:
        """False for a former primary. A connection left on one would read old rows, or wait for ever."""
        is_known = session.server == self._primary or self._is_former(session)
        rivals = [] if is_known else [other.timeline for other in _visit(untried)]
        with self._changing:
            self._timelines |= {session.timeline, *rivals}
            if session.server != self._primary and self._is_former(session):
                return False
            if self._primary not in (None, session.server):
                log.warning("store_server_changed", before=self._address, now=session.address)
                for other in list(self._sessions):
                    other.cut()
                self._sessions.clear()
            self._primary, self._address = session.server, session.address
            self._followed.add(session.server)
            self._sessions.add(session)
        return True

    def _is_former(self, session: Session) -> bool:
        """It was left and has run ever since, or one of its standbys has been promoted."""
        own = session.timeline
        return session.server in self._followed or (own is not None and own.precedes_any(self._timelines))


def _visit(attempts: Sequence[_Attempt]) -> Iterator[Session]:
    """Each host that answers, for one look."""
    for address, attempt in attempts:
        with contextlib.suppress(psycopg.Error), contextlib.closing(_open(address, attempt)) as session:
            yield session


def _open(address: str, attempt: dict[str, Any]) -> Session:
    session = Session.connect(autocommit=True, **attempt)  # we say BEGIN ourselves
    try:
        session.greet(address)
    except BaseException:
        session.close()
        raise
    return session


def _cause(error: psycopg.Error) -> str:
    cause = _LIBPQS_PREFACE.sub("", str(error).partition("\n")[0]).rstrip(".")
    if "certificate verify failed" in cause or "root certificate file" in cause:
        return f"{cause}. In `sslrootcert`, name a file with the authority of the server's certificate"
    return cause
