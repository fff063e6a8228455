"""An operator's leave for a session key to sign in their name, for a limited time."""

from typing import ClassVar, TypeVar

from msgspec import UNSET, UnsetType

from venire.attest.envelope import Envelope, Payload, peek, verify
from venire.attest.roster import Role, Roster
from venire.errors import AttestationError
from venire.limits import MAX_CLOCK_SKEW_S

MAX_GRANT_S = 24 * 3_600

# Unset rather than None, so that a payload with no grant has no such key.
Granted = Envelope | UnsetType
P = TypeVar("P", bound=Payload)


class Grant(Payload, frozen=True, kw_only=True):
    """A sign-in link holds only the values, and the console encodes them again: keep their order."""

    KIND: ClassVar[str] = "grant"
    session_key: bytes
    issued_at: int
    expires_at: int


def open_grant(envelope: Envelope, roster: Roster, version: int, at: float) -> Grant:
    """The grant, if an operator of that version of the roster signed it, and it held at that time."""
    grant = roster.open(envelope, Grant, peek(envelope, Grant).signer, Role.OPERATOR, version)
    if grant.expires_at - grant.issued_at > MAX_GRANT_S:
        raise AttestationError(f"The grant is for over {MAX_GRANT_S // 3_600} hours.")
    if at < grant.issued_at - MAX_CLOCK_SKEW_S:
        raise AttestationError("The grant was issued in the future. Check the clock where it was made.")
    if not at < grant.expires_at:
        raise AttestationError("The grant has expired.")
    return grant


def open_as_operator(
    envelope: Envelope, kind: type[P], operator: str, roster: Roster, version: int, at: float
) -> P:
    """The payload, if the operator signed it, or a session key did under a grant that it carries."""
    carried: Granted = getattr(peek(envelope, kind), "grant", UNSET)
    if carried is UNSET:
        return roster.open(envelope, kind, operator, Role.OPERATOR, version)
    grant = open_grant(carried, roster, version, at)
    payload = verify(envelope, kind, grant.session_key)
    if (payload.deployment, payload.signer, grant.signer) != (roster.deployment, operator, operator):
        raise AttestationError(f"The {kind.KIND} carries a grant for another operator or deployment.")
    return payload
