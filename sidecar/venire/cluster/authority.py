"""The keys that admit others: the root key, which signs the roster, and the certificate authority."""

import contextlib
import fcntl
from collections.abc import Iterator
from pathlib import Path

import msgspec
from nacl.signing import SigningKey

from venire.attest.envelope import sign
from venire.attest.roster import ROOT, Principal, Role, Roster
from venire.cluster.layout import ROSTER_FILE, Layout
from venire.cluster.pki import KeyPair, issue, new_authority
from venire.errors import BadInputError
from venire.files import read_bytes, replace_file
from venire.transport.credentials import read_secret, write_secret
from venire.transport.tls import fingerprint


class Authority:
    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self._root_key = SigningKey(read_secret(layout.authority / "root.key"))
        self._pair = KeyPair(read_bytes(layout.authority / "ca.crt"), read_bytes(layout.authority / "ca.key"))

    @classmethod
    def found(cls, layout: Layout, deployment: str) -> "tuple[Authority, Roster]":
        """A new authority, and its empty roster."""
        root_key, pair = SigningKey.generate(), new_authority(deployment)
        write_secret(layout.authority / "root.key", bytes(root_key))
        replace_file(layout.authority / "ca.key", pair.key, secret=True)
        replace_file(layout.authority / "ca.crt", pair.certificate)
        return cls(layout), Roster(deployment=deployment, signer=ROOT, root_key=bytes(root_key.verify_key))

    @contextlib.contextmanager
    def amending(self) -> Iterator[Roster]:
        """The present roster. No other command changes it until the block ends."""
        with (self.layout.authority / "root.key").open("rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            roster = self.layout.read_roster()
            if roster.root_key != bytes(self._root_key.verify_key):
                raise BadInputError(
                    f"The keys in {self.layout.authority} are not those of {self.layout.roster}."
                )
            yield roster

    def issue_keys(self, principal: Principal) -> bytes:
        """Write a new signing key and TLS certificate into the holder's folder. Returns the public key."""
        self.issue_certificate(principal)
        folder, key = self.layout.folder(principal.role, principal.id), SigningKey.generate()
        write_secret(folder / "signing.key", bytes(key))
        return bytes(key.verify_key)

    def issue_certificate(self, principal: Principal) -> None:
        """Write a new TLS certificate and its key into the holder's folder."""
        try:
            tls = issue(self._pair, principal)
        except ValueError:
            raise BadInputError(f"ca.crt or ca.key in {self.layout.authority} is damaged.") from None
        folder = self.layout.folder(principal.role, principal.id)
        replace_file(
            self.layout.authority / "issued" / principal.id / f"{fingerprint(tls.certificate)}.crt",
            tls.certificate,
        )
        if self._pair.certificate not in _trusted(folder):  # it may trust other authorities beside ours
            replace_file(folder / "ca.crt", self._pair.certificate)
        replace_file(folder / "tls.key", tls.key, secret=True)
        replace_file(folder / "tls.crt", tls.certificate)

    def issued_to(self, name: str, roster: Roster) -> list[str]:
        """The fingerprints of this holder's certificates that are not yet revoked."""
        issued = {path.stem for path in (self.layout.authority / "issued" / name).glob("*.crt")}
        return sorted(issued - set(roster.revoked))

    def publish(self, roster: Roster) -> None:
        """The coordinator reads the first copy. A member on another machine fetches it from there."""
        data = msgspec.json.format(msgspec.json.encode(sign(roster, self._root_key))) + b"\n"
        replace_file(self.layout.roster, data)
        for identity in roster.current.values():
            folder = self.layout.folder(identity.role, identity.id)
            if identity.role != Role.COORDINATOR and folder.is_dir():
                replace_file(folder / ROSTER_FILE, data)


def _trusted(folder: Path) -> bytes:
    return read_bytes(folder / "ca.crt") if (folder / "ca.crt").exists() else b""
