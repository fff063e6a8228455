"""An envelope with the texts whose salted digests it signs. The texts can be erased, and it still checks."""

import hmac
from collections.abc import Callable, Mapping
from typing import TypeVar

import msgspec

from venire.attest.envelope import Envelope, parse
from venire.errors import AttestationError

SALT_BYTES = 16
T = TypeVar("T")
RandomBytes = Callable[[int], bytes]


class Text(msgspec.Struct, frozen=True):
    salt: bytes
    text: str

    def digest(self) -> str:
        return hmac.new(self.salt, self.text.encode(), "sha256").hexdigest()


class Bundle(msgspec.Struct, frozen=True, omit_defaults=True):
    envelope: Envelope
    texts: dict[str, Text] = {}  # by digest
    settlement: Envelope | None = None  # on the certificate of an escalation that is no longer open
    approval: Envelope | None = None  # on a certificate that is handed to the service that acts

    def encode(self) -> bytes:
        return msgspec.json.encode(self)


def decode_bundle(data: bytes | str, what: str) -> Bundle:
    return parse(data, Bundle, what)


class Sealer:
    """Collects the texts of one payload, and gives the digests to sign in their place."""

    def __init__(self, random_bytes: RandomBytes) -> None:
        self._random_bytes = random_bytes
        self.texts: dict[str, Text] = {}

    def seal(self, text: str) -> str:
        sealed = Text(self._random_bytes(SALT_BYTES), text)
        digest = sealed.digest()
        self.texts[digest] = sealed
        return digest

    def seal_json(self, value: object) -> str | None:
        return self.seal(msgspec.json.encode(value).decode()) if value else None


class Opener:
    """Gives out the texts that match their digests, and remembers which were asked for."""

    def __init__(self, texts: Mapping[str, Text]) -> None:
        self._texts = texts
        self.opened: dict[str, Text] = {}

    def open(self, digest: str, what: str) -> str:
        found = self._texts.get(digest)
        if found is None:
            raise AttestationError(f"The text of {what} is missing.")
        if len(found.salt) != SALT_BYTES or found.digest() != digest:
            raise AttestationError(f"The text of {what} is not the one that was signed.")
        self.opened[digest] = found
        return found.text

    def open_list(self, digest: str | None, kind: type[tuple[T, ...]], what: str) -> tuple[T, ...]:
        return parse(self.open(digest, what), kind, what.removeprefix("the ")) if digest else ()
