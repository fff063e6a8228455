"""The cluster's certificate authority. Its keys are P-256, as gRPC's TLS does not take Ed25519."""

import datetime
from dataclasses import dataclass

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

from venire.attest.roster import Principal

AUTHORITY_DAYS = 3650
LEAF_DAYS = 730
_BACKDATE = datetime.timedelta(hours=1)  # for clocks that run behind


@dataclass(frozen=True, slots=True)
class KeyPair:
    """Both in PEM."""

    certificate: bytes
    key: bytes


def new_authority(deployment: str) -> KeyPair:
    key = ec.generate_private_key(ec.SECP256R1())
    name = _name(deployment, "Venire authority")
    builder = _builder(name, name, key, AUTHORITY_DAYS, is_authority=True)
    return _pair(builder.sign(key, hashes.SHA256()), key)


def issue(authority: KeyPair, principal: Principal) -> KeyPair:
    issuer = x509.load_pem_x509_certificate(authority.certificate)
    issuer_key = serialization.load_pem_private_key(authority.key, None)
    if not isinstance(issuer_key, ec.EllipticCurvePrivateKey):
        raise ValueError("the authority's key is not an elliptic curve key")
    key = ec.generate_private_key(ec.SECP256R1())
    # gRPC matches a server by DNS name, so one stands beside the SPIFFE URI.
    names = [x509.UniformResourceIdentifier(principal.uri), x509.DNSName(principal.dns_name)]
    uses = [ExtendedKeyUsageOID.SERVER_AUTH, ExtendedKeyUsageOID.CLIENT_AUTH]
    builder = (
        _builder(
            _name(principal.deployment, principal.id), issuer.subject, key, LEAF_DAYS, is_authority=False
        )
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage(uses), critical=False)
        .add_extension(
            x509.AuthorityKeyIdentifier.from_issuer_public_key(issuer_key.public_key()), critical=False
        )
    )
    return _pair(builder.sign(issuer_key, hashes.SHA256()), key)


def certificates_in(pem: bytes) -> bytes:
    """Without any key that the file holds beside them."""
    found = x509.load_pem_x509_certificates(pem)
    return b"".join(certificate.public_bytes(serialization.Encoding.PEM) for certificate in found)


def _builder(
    subject: x509.Name, issuer: x509.Name, key: ec.EllipticCurvePrivateKey, days: int, *, is_authority: bool
) -> x509.CertificateBuilder:
    now = datetime.datetime.now(datetime.UTC)
    usage = x509.KeyUsage(
        digital_signature=not is_authority,
        content_commitment=False,
        key_encipherment=False,
        data_encipherment=False,
        key_agreement=False,
        key_cert_sign=is_authority,
        crl_sign=is_authority,
        encipher_only=False,
        decipher_only=False,
    )
    return (
        x509.CertificateBuilder()
        .subject_name(subject)
        .issuer_name(issuer)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now - _BACKDATE)
        .not_valid_after(now + datetime.timedelta(days=days))
        .add_extension(x509.BasicConstraints(is_authority, 0 if is_authority else None), critical=True)
        .add_extension(usage, critical=True)
        .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
    )


def _name(deployment: str, common_name: str) -> x509.Name:
    return x509.Name(
        [
            x509.NameAttribute(NameOID.ORGANIZATION_NAME, deployment),
            x509.NameAttribute(NameOID.COMMON_NAME, common_name),
        ]
    )


def _pair(certificate: x509.Certificate, key: ec.EllipticCurvePrivateKey) -> KeyPair:
    pem = serialization.Encoding.PEM
    private = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return KeyPair(certificate.public_bytes(pem), private)
