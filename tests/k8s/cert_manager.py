"""Stands in for cert-manager's CA issuer: it signs just what each Certificate asks for, and nothing more."""

import base64
import datetime

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

USAGES = {"server auth": ExtendedKeyUsageOID.SERVER_AUTH, "client auth": ExtendedKeyUsageOID.CLIENT_AUTH}
PEM = serialization.Encoding.PEM


def issue_all(kube):
    held = {(item["kind"], item["metadata"]["name"]): item for item in kube.get("secrets,issuers")["items"]}
    secrets = []
    for certificate in kube.get("certificates")["items"]:
        spec = certificate["spec"]
        issuer = held[spec["issuerRef"]["kind"], spec["issuerRef"]["name"]]
        data = _issue(spec, held["Secret", issuer["spec"]["ca"]["secretName"]]["data"])
        secrets.append(tls_secret(spec["secretName"], data))
    kube.apply(
        {"apiVersion": "v1", "kind": "List", "items": secrets}, "--field-manager=issuer", "--force-conflicts"
    )


def tls_secret(name, files):
    data = {key: base64.b64encode(content).decode() for key, content in files.items()}
    return {
        "apiVersion": "v1",
        "kind": "Secret",
        "metadata": {"name": name},
        "type": "kubernetes.io/tls",
        "data": data,
    }


def _issue(spec, authority):
    issuer = x509.load_pem_x509_certificate(base64.b64decode(authority["tls.crt"]))
    issuer_key = serialization.load_pem_private_key(base64.b64decode(authority["tls.key"]), None)
    wanted, now = spec["privateKey"], datetime.datetime.now(datetime.UTC)
    key = ec.generate_private_key({("ECDSA", 256): ec.SECP256R1()}[wanted["algorithm"], wanted["size"]])
    names = [*map(x509.DNSName, spec["dnsNames"]), *map(x509.UniformResourceIdentifier, spec["uris"])]
    certificate = (
        x509.CertificateBuilder(issuer.subject, public_key=key.public_key())
        .subject_name(x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, spec["commonName"])]))
        .serial_number(x509.random_serial_number())
        .not_valid_before(now)
        .not_valid_after(now + datetime.timedelta(days=90))
        .add_extension(x509.SubjectAlternativeName(names), critical=False)
        .add_extension(x509.ExtendedKeyUsage([USAGES[use] for use in spec["usages"] if use in USAGES]), False)
        .sign(issuer_key, hashes.SHA256())
    )
    form = serialization.PrivateFormat.PKCS8, serialization.NoEncryption()
    return {
        "tls.crt": certificate.public_bytes(PEM),
        "tls.key": key.private_bytes(PEM, *form),
        "ca.crt": issuer.public_bytes(PEM),
    }
