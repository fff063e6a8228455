import pytest

from tests.k8s.control_plane import control_plane

CUSTOM = {"cert-manager.io": ("Certificate", "Issuer"), "monitoring.coreos.com": ("PodMonitor",)}


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """It takes the custom kinds with any fields, as their real schemas come with their operators."""
    with control_plane(tmp_path_factory.mktemp("control-plane")) as kube:
        definitions = [_definition(group, kind) for group, kinds in CUSTOM.items() for kind in kinds]
        kube.apply({"apiVersion": "v1", "kind": "List", "items": definitions})
        kube.kubectl("wait", "--for=condition=Established", "crd", "--all")
        yield kube


def _definition(group, kind):
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": f"{kind.lower()}s.{group}"},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": f"{kind.lower()}s"},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }
