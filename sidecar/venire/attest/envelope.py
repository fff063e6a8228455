"""DSSE envelopes: Ed25519 over the payload's type and its exact bytes."""

import binascii
import hashlib
from collections.abc import Callable
from functools import cache
from typing import Any, ClassVar, TypeVar, cast

import msgspec
from nacl.bindings import crypto_sign_open
from nacl.exceptions import BadSignatureError
from nacl.signing import SigningKey

from venire.errors import AttestationError

_MAX_SIGNATURES = 8
_FROM_URL_SAFE = bytes.maketrans(b"-_", b"+/")
_decoder: Callable[[Any], msgspec.json.Decoder[Any]] = cache(msgspec.json.Decoder)


class Signature(msgspec.Struct, frozen=True):
    sig: str
    keyid: str = ""  # a hint that nothing signs, and that decides nothing


class Envelope(msgspec.Struct, frozen=True, rename="camel"):
    payload_type: str
    payload: str
    signatures: tuple[Signature, ...]


class Payload(msgspec.Struct, frozen=True, kw_only=True):
    """Whatever is signed names its deployment and its signer, so it is good nowhere else."""

    KIND: ClassVar[str]
    deployment: str
    signer: str


P = TypeVar("P", bound=Payload)
T = TypeVar("T")


def payload_type(kind: type[Payload]) -> str:
    return f"application/vnd.venire.{kind.KIND}.v1+json"


def pre_authentication_encoding(type_: str, body: bytes) -> bytes:
    encoded = type_.encode()
    return b"DSSEv1 %d %b %d %b" % (len(encoded), encoded, len(body), body)


def sign(payload: Payload, key: SigningKey) -> Envelope:
    body, type_ = msgspec.json.encode(payload), payload_type(type(payload))
    signature = key.sign(pre_authentication_encoding(type_, body)).signature
    return Envelope(type_, _encode(body), (Signature(_encode(signature), payload.signer),))


def verify(envelope: Envelope, kind: type[P], public_key: bytes) -> P:
    """Verify, and then parse those same bytes."""
    body = _body(envelope, kind)
    message = pre_authentication_encoding(envelope.payload_type, body)
    for signature in envelope.signatures[:_MAX_SIGNATURES]:
        if _signs(_decode(signature.sig), message, public_key):
            return parse(body, kind, kind.KIND)
    raise AttestationError(f"The signature on the {kind.KIND} is not valid.")


def peek(envelope: Envelope, kind: type[P]) -> P:
    """Parse with no check. It serves to pick the key to verify with, or to read our own store."""
    return parse(_body(envelope, kind), kind, kind.KIND)


def digest(envelope: Envelope) -> str:
    return hashlib.sha256(_decode(envelope.payload)).hexdigest()


def parse(data: bytes | str, kind: type[T], what: str) -> T:
    try:
        return cast(T, _decoder(kind).decode(data))
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise AttestationError(f"The {what} is malformed: {str(error)[:200]}.") from None


def _body(envelope: Envelope, kind: type[Payload]) -> bytes:
    if envelope.payload_type != payload_type(kind):
        raise AttestationError(f"Expected a {kind.KIND}, and found {envelope.payload_type[:80]!r}.")
    return _decode(envelope.payload)


def _signs(signature: bytes, message: bytes, public_key: bytes) -> bool:
    if len(signature) != 64 or len(public_key) != 32:
        return False
    try:
        crypto_sign_open(signature + message, public_key)
    except BadSignatureError:
        return False
    return True


def _encode(data: bytes) -> str:
    return binascii.b2a_base64(data, newline=False).decode()


def _decode(text: str) -> bytes:
    """DSSE has a verifier take either alphabet. We write the standard one, which msgspec reads fastest."""
    try:
        return msgspec.convert(text, bytes)
    except ValueError:
        return _decode_either(text)


def _decode_either(text: str) -> bytes:
    try:
        data = text.encode().translate(_FROM_URL_SAFE)
        return binascii.a2b_base64(data + b"=" * (-len(data) % 4), strict_mode=True)
    except ValueError:
        raise AttestationError("An envelope holds something that is not base64.") from None
