"""What a sign-in link holds: a new session key, and the operator's grant for it."""

import base64
import hashlib
import os
from typing import Self

import msgspec
from nacl.signing import SigningKey

from venire.attest.envelope import Envelope, Signature, payload_type, sign
from venire.attest.grant import Grant
from venire.errors import UnauthenticatedError

LINK_S = 15 * 60
_SEED_BYTES = 32


class Ticket(msgspec.Struct, frozen=True, array_like=True):
    """Only the grant's values, since its envelope would make a link of ten lines."""

    operator: str
    seed: bytes
    issued_at: int
    expires_at: int
    signature: bytes = b""

    @classmethod
    def issue(cls, deployment: str, operator: str, key: SigningKey, now: float, lasts_s: float) -> Self:
        blank = cls(operator, os.urandom(_SEED_BYTES), int(now), int(now + lasts_s))
        signature = base64.b64decode(sign(blank._grant(deployment), key).signatures[0].sig)
        return msgspec.structs.replace(blank, signature=signature)

    @classmethod
    def decode(cls, data: bytes) -> Self:
        try:
            ticket = msgspec.msgpack.decode(data, type=cls)
            if len(ticket.seed) == _SEED_BYTES:
                return ticket
        except (msgspec.DecodeError, UnicodeError, RecursionError):
            pass
        raise UnauthenticatedError("This link is not whole. Copy all of it, or run `venire console` again.")

    def encode(self) -> bytes:
        return msgspec.msgpack.encode(self)

    def link(self, url: str) -> str:
        """A browser sends a fragment to no server, so it reaches no log."""
        return f"{url}/#key={to_text(self.encode())}"

    @property
    def key(self) -> SigningKey:
        return SigningKey(self.seed)

    @property
    def session_id(self) -> str:
        return hashlib.sha256(bytes(self.key.verify_key)).hexdigest()[:24]

    def grant(self, deployment: str) -> Envelope:
        """Not yet checked."""
        body = base64.b64encode(msgspec.json.encode(self._grant(deployment))).decode()
        signature = Signature(base64.b64encode(self.signature).decode(), self.operator)
        return Envelope(payload_type(Grant), body, (signature,))

    def _grant(self, deployment: str) -> Grant:
        return Grant(
            deployment=deployment,
            signer=self.operator,
            session_key=bytes(self.key.verify_key),
            issued_at=self.issued_at,
            expires_at=self.expires_at,
        )


def to_text(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def from_text(text: str) -> bytes:
    """Empty if it is not base64."""
    try:
        return base64.urlsafe_b64decode(text + "=" * (-len(text) % 4))
    except ValueError:
        return b""
