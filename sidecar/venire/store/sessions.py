"""Which sign-in links have been used, and which of their sessions have been ended. It holds no key."""

import msgspec
from sqlalchemy import Connection

from venire.errors import OverloadedError, UnauthenticatedError
from venire.store import shared

MAX_SESSIONS = 100  # of one operator, in the time that they last


class _Session(msgspec.Struct, frozen=True, array_like=True):
    operator: str
    expires_at: float
    ended: bool = False


def begin(connection: Connection, session_id: str, operator: str, expires_at: float, now: float) -> None:
    kept = {name: one for name, one in _load(connection).items() if one.expires_at > now}
    if session_id in kept:
        raise UnauthenticatedError("This link has been used. Run `venire console` for a new one.")
    if sum(one.operator == operator for one in kept.values()) >= MAX_SESSIONS:
        raise OverloadedError(
            f"{operator!r} has signed in {MAX_SESSIONS} times in this shift, which is the limit. "
            "Wait until a session expires."
        )
    _save(connection, kept | {session_id: _Session(operator, expires_at)})


def is_live(connection: Connection, session_id: str) -> bool:
    found = _load(connection).get(session_id)
    return found is not None and not found.ended


def end(connection: Connection, session_id: str) -> None:
    """It stays until it expires, so that its link cannot begin it again."""
    known = _load(connection)
    if found := known.get(session_id):
        _save(connection, known | {session_id: _Session(found.operator, found.expires_at, ended=True)})


def _load(connection: Connection) -> dict[str, _Session]:
    return msgspec.json.decode(shared.get(connection, shared.Key.SESSIONS) or b"{}", type=dict[str, _Session])


def _save(connection: Connection, known: dict[str, _Session]) -> None:
    shared.put(connection, shared.Key.SESSIONS, msgspec.json.encode(known))
