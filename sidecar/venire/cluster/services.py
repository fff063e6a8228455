"""The names by which Kubernetes knows the coordinator and each member. The chart and the patch use them."""

import re

from venire.attest.roster import COORDINATOR, Identity
from venire.errors import BadInputError

COORDINATOR_PORT = 7400
PEER_PORT = 7411
_LABEL = r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?"
_MEMBER = "venire-member-"


def label_of(member: str) -> str:
    """A member's name may hold an underscore, and an object's may not."""
    return member.replace("_", "-")


def service_name(name: str) -> str:
    return "venire-coordinator" if name == COORDINATOR else _MEMBER + label_of(name)


def service_address(name: str, namespace: str) -> str:
    """It stops at `.svc`, so it holds whatever the cluster's domain is."""
    if not re.fullmatch(_LABEL, namespace):
        raise BadInputError(
            f"{namespace[:80]!r} is not a namespace: use 1 to 63 lower-case letters, digits and '-'."
        )
    if not re.fullmatch(_LABEL, service_name(name)):
        raise BadInputError(
            f"{name[:80]!r} cannot name a Service: use at most {63 - len(_MEMBER)} lower-case letters, "
            "digits, '-' and '_'."
        )
    return f"{service_name(name)}.{namespace}.svc:{_port(name)}"


def namespace_of(identity: Identity) -> str | None:
    """None unless its address is that of its own Service."""
    pattern = rf"{re.escape(service_name(identity.id))}\.({_LABEL})\.svc(\.[a-z0-9.-]*)?:{_port(identity.id)}"
    found = re.fullmatch(pattern, identity.address)
    return found[1] if found else None


def _port(name: str) -> int:
    return COORDINATOR_PORT if name == COORDINATOR else PEER_PORT
