"""When certificates expire. This reads one field, since loading an X.509 library costs a sidecar 8 MB."""

import base64
import re
from datetime import UTC, datetime
from functools import lru_cache

_PEM = re.compile(rb"-----BEGIN CERTIFICATE-----(.*?)-----END CERTIFICATE-----", re.DOTALL)
_VERSION_TAG = 0xA0  # the one optional field before the validity (RFC 5280, 4.1)
_UTC_TIME_TAG = 0x17


@lru_cache(maxsize=4)
def expiries(pem: bytes) -> tuple[float, ...]:
    """Of each certificate in a file, in seconds since the epoch. Nothing, if one cannot be read."""
    try:
        return tuple(_not_after(base64.b64decode(body)) for body in _PEM.findall(pem))
    except (ValueError, IndexError):
        return ()


def _not_after(der: bytes) -> float:
    ((_, certificate),) = _elements(der)
    fields = [value for tag, value in _elements(_elements(certificate)[0][1]) if tag != _VERSION_TAG]
    _serial, _algorithm, _issuer, validity = fields[:4]
    tag, written = _elements(validity)[1]
    century = "" if tag != _UTC_TIME_TAG else "19" if written >= b"50" else "20"
    text = century + written.decode()
    return datetime.fromisoformat(f"{text[:8]}T{text[8:]}").astimezone(UTC).timestamp()


def _elements(der: bytes) -> list[tuple[int, bytes]]:
    """The tag and the content of each element in a row."""
    found, at = [], 0
    while at < len(der):
        tag, size, at = der[at], der[at + 1], at + 2
        if size >= 0x80:
            size, at = int.from_bytes(der[at : at + size - 0x80]), at + size - 0x80
        found.append((tag, der[at : at + size]))
        at += size
    return found
