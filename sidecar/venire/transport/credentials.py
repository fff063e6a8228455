"""One identity's files: its signing key, its TLS certificate, and its copy of the roster."""

import base64
import contextlib
from pathlib import Path

from nacl.signing import SigningKey

from venire.attest.roster import Principal, Role, Roster, open_roster
from venire.errors import AttestationError, BadInputError, UnauthenticatedError
from venire.files import read_bytes, read_text, replace_file
from venire.transport.tls import TlsFiles
from venire.transport.watched import Watched
from venire.validation import Strict


class CredentialFiles(Strict):
    signing_key: Path = Path("signing.key")
    tls_certificate: Path = Path("tls.crt")
    tls_key: Path = Path("tls.key")
    ca_certificate: Path = Path("ca.crt")
    roster: Path = Path("roster.json")


def read_secret(path: Path) -> bytes:
    """32 bytes, in base64."""
    with contextlib.suppress(ValueError):
        if len(secret := base64.b64decode(read_text(path).strip(), validate=True)) == 32:
            return secret
    raise BadInputError(f"{path} is not a key: expected 32 bytes in base64.")


def write_secret(path: Path, secret: bytes) -> None:
    replace_file(path, base64.b64encode(secret) + b"\n", secret=True)


def read_roster(path: Path, successor_of: Roster | None = None) -> tuple[Roster, bytes]:
    data = read_text(path).encode()
    try:
        return open_roster(data, successor_of=successor_of), data
    except AttestationError as error:
        raise BadInputError(f"{path}: {error} Change the roster only with `venire member`.") from None


class Credentials:
    """Each file is read again when it changes, so none of them needs a restart."""

    def __init__(self, files: CredentialFiles, role: Role, name: str) -> None:
        self._files = files
        self._roster, self.roster_bytes = read_roster(files.roster)
        self._roster_file = Watched(self._reread_roster, files.roster, self_checking=True)
        self._keys: dict[bytes, SigningKey] = {}
        self._key_file = Watched(self._read_key, files.signing_key, self_checking=True)
        self._tls = Watched(self._read_tls, files.tls_certificate, files.tls_key, files.ca_certificate)
        self.principal = Principal(self._roster.deployment, role, name)

    @property
    def roster(self) -> Roster:
        self._roster_file.get()
        return self._roster

    @property
    def tls(self) -> TlsFiles:
        return self._tls.get()

    def adopt_roster(self, data: bytes) -> None:
        """Take a roster that the coordinator handed on, if the root key signed it."""
        roster = open_roster(data, successor_of=self.roster)
        if roster.version > self._roster.version:
            self._roster, self.roster_bytes = roster, data
            with contextlib.suppress(BadInputError):  # a mounted secret is read-only
                replace_file(self._files.roster, data)

    def key_is_current(self) -> bool:
        identity = self.roster.current.get(self.principal.id)
        return identity is not None and identity.public_key == self._key_file.get()

    def key_at(self, version: int) -> SigningKey:
        """The key that this version of the roster lists. An old one serves the rounds that began under it."""
        name = self.principal.id
        identity = self._roster.at(version).get(name)
        if identity is None or identity.role != self.principal.role:
            raise UnauthenticatedError(f"The roster has no {self.principal.role} {name!r}.")
        if identity.public_key not in self._keys and self._key_file.get() != identity.public_key:
            raise UnauthenticatedError(
                f"{self._files.signing_key} is not the key that the roster has for {name!r}."
            )
        return self._keys[identity.public_key]

    def _reread_roster(self) -> None:
        self._roster, self.roster_bytes = read_roster(self._files.roster, self._roster)

    def _read_key(self) -> bytes:
        key = SigningKey(read_secret(self._files.signing_key))
        self._keys[bytes(key.verify_key)] = key
        return bytes(key.verify_key)

    def _read_tls(self) -> TlsFiles:
        paths = (self._files.tls_certificate, self._files.tls_key, self._files.ca_certificate)
        contents = [read_bytes(path) for path in paths]
        for path, content in zip(paths, contents, strict=True):
            if b"-----BEGIN " not in content or b"-----END " not in content:
                raise BadInputError(f"{path} is not in PEM format.")
        return TlsFiles(*contents)
