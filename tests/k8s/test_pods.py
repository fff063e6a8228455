"""The Pods that the real controllers make of the charts and the patch, run as local processes."""

import signal
import socket
import ssl
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest
from typer.testing import CliRunner

from tests.k8s.cert_manager import issue_all, tls_secret
from tests.k8s.control_plane import eventually
from tests.k8s.node import Node
from tests.k8s.patching import patch_existing
from tests.k8s.volumes import Sources
from tests.swarm import free_port_range, fresh
from venire.cli.main import app
from venire.cluster.pki import new_authority
from venire_client import Client

pytestmark = pytest.mark.full

COORDINATOR = "app.kubernetes.io/component=coordinator"
VOTERS = ["agent-1", "agent-2", "agent-3", "agent-4"]
ROSTER = {"configMap": {"name": "venire-roster"}}
EVIDENCE = {"order": {"paid_cents": 100, "refunded_cents": 0}, "refund": {"cents": 50}}


class Deployed:
    """Three voters are the example's, and agent-4 is a patched Deployment with two replicas."""

    def __init__(self, kube, folder, stack):
        self.kube, self.folder = kube, folder / "cluster"
        self.cli(
            "init", self.folder, "--namespace", kube.namespace, "--judge=exact", "--port", free_port_range()
        )
        self.publish()
        kube.install("venire", "shutdown.lagSeconds=2")
        kube.install("agents", "voters={agent-1,agent-2,agent-3}", "replicas=1")
        patch_existing(kube, "agent-4")
        kube.kubectl("delete", "replicasets,pods", "-l", "app=existing,!venire/member")  # the rollout's end
        self.node = Node(kube, folder, stack)
        voters = kube.pods(f"venire/member in ({','.join(VOTERS)})", 5)
        self.coordinator, *self.voters = self.node.run([*kube.pods(COORDINATOR, 1), *voters])
        [asker] = self.node.run(kube.pods("job-name=venire-ask", 1), only_sidecars=True)
        token = (self.folder / "members/agent-5/token").read_text()
        self.client = stack.enter_context(Client(address=f"{asker.ip}:7410", token=token, retry_s=60))
        eventually(lambda: all(pod.is_ready() for pod in self.voters), "the agents")

    def cli(self, *arguments, **env):
        done = CliRunner().invoke(app, list(map(str, arguments)), env={"VENIRE_DIR": str(self.folder)} | env)
        assert done.exit_code == 0, (done.output, done.exception)
        return done.stdout

    def publish(self, *options):
        self.kube.apply(self.cli("kube", "manifests", *options))

    def decide(self, claim=None, think_s=0, **options):
        """A round in which every voter must be heard, once."""
        evidence = EVIDENCE | {"think": {"seconds": think_s}}
        result = self.client.verify(claim or fresh(), evidence=evidence, wait_for_all=True, **options)
        assert [list(cluster.members) for cluster in result.clusters] == [VOTERS], result
        assert result.supported
        return result

    def replicas(self):
        return [pod for pod in self.node.pods if pod.labels.get("app") == "existing" and pod.is_ready()]

    def replace(self, pod):
        [new] = self.node.run([self.kube.get("pod", pod.name)])
        eventually(new.is_ready, f"another {pod.name}")
        return new

    def served_certificates(self):
        context = ssl.create_default_context(cadata=Sources(self.kube).files(ROSTER)["ca.crt"].decode())
        context.load_cert_chain(
            *(self.folder / "operators/operator" / name for name in ("tls.crt", "tls.key"))
        )
        context.set_alpn_protocols(["h2"])
        context.check_hostname = False
        served = set()
        for address in ((self.coordinator.ip, 7400), (self.voters[0].ip, 7411)):
            with socket.create_connection(address) as plain, context.wrap_socket(plain) as connection:
                served.add(connection.getpeercert(binary_form=True))
        return served


@pytest.fixture(scope="module")
def deployed(api, tmp_path_factory):
    with ExitStack() as stack:
        yield Deployed(api.restricted("pods"), tmp_path_factory.mktemp("node"), stack)


def test_the_job_gets_its_consensus_and_ends(deployed):
    [job] = deployed.node.run(deployed.kube.pods("job-name=venire-ask", 1))
    eventually(lambda: job.status("agent") is not None, "the Job")
    assert job.log("agent").startswith("supported by agent-")
    assert job.delete() == {"venire": 0, "agent": 0}


def test_two_replicas_have_one_vote(deployed):
    deployed.decide(claim := fresh())
    assert sorted(pod.log("app").count(claim) for pod in deployed.replicas()) == [0, 1]


def test_the_agent_sees_its_token_and_no_key(deployed):
    pod = deployed.voters[0]

    def seen_by(container):
        command = [*pod.sandbox(container), "find", "/run/venire", "-type", "f", "-printf", "%f "]
        return set(subprocess.run(command, capture_output=True, text=True, check=True).stdout.split())

    assert seen_by(pod.containers[0]) == {"token"}
    assert seen_by(pod.sidecars[0]) == {"token", "signing.key", "tls.key", "tls.crt", "ca.crt", "roster.json"}


def test_a_sidecar_starts_without_its_agent_and_is_not_ready(deployed):
    [pod] = deployed.node.run(deployed.kube.pods("venire/member=agent-1", 1), only_sidecars=True)
    [sidecar] = pod.sidecars
    assert [pod.passes(sidecar[f"{probe}Probe"]) for probe in ("startup", "liveness", "readiness")] == [
        True,
        True,
        False,
    ]
    pod.kill()


def test_an_operator_reaches_the_coordinator_at_another_address(deployed):
    address = deployed.node.address_of("venire-coordinator")
    assert deployed.cli("escalations", "list", "--json", VENIRE_COORDINATOR=address).strip() == "[]"


def test_no_vote_is_lost_while_a_replica_leaves(deployed):
    leaving, claim = deployed.replicas()[0], fresh()
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(deployed.decide, claim, think_s=7)  # it outlasts the handover
        eventually(lambda: claim in leaving.log("app"), "the slow query")
        deleted = threads.submit(leaving.delete)
        while not deleted.done():
            deployed.decide(think_s=0.2)
        slow.result()
    assert deleted.result() == {"venire": 0, "app": 128 + signal.SIGTERM}
    deployed.decide()
    deployed.replace(leaving)


def test_queries_move_on_from_a_replica_whose_agent_died(deployed):
    deployed.decide(claim := fresh())
    [asked] = [pod for pod in deployed.replicas() if claim in pod.log("app")]
    asked.signal("app", signal.SIGKILL)
    deployed.client.verify(fresh(), evidence=EVIDENCE, wait_for_all=True)  # this one finds it out
    deployed.decide()


def test_the_coordinator_finishes_its_round_and_its_successor_has_the_decision(deployed):
    claim = fresh()
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(deployed.decide, claim, think_s=4, request_id="open-at-sigterm")
        eventually(lambda: any(claim in pod.log("app") for pod in deployed.replicas()), "the slow query")
        assert deployed.coordinator.delete() == {"coordinator": 0}
        result = slow.result(timeout=30)
    deployed.coordinator = deployed.replace(deployed.coordinator)
    assert deployed.client.collect("open-at-sigterm", timeout_s=60).certificate == result.certificate


def test_certificates_and_keys_change_under_running_pods(deployed):
    for commands in ([("renew",)], [("rotate", "coordinator"), ("rotate", "agent-1")]):
        before = deployed.served_certificates()
        for command in commands:
            deployed.cli("member", *command)
        deployed.publish()
        deployed.node.sync()
        assert not before & deployed.served_certificates()
        deployed.decide()


def test_cert_manager_takes_over_and_renews(deployed, tmp_path):
    kube, own = deployed.kube, new_authority("company")
    (tmp_path / "ca.crt").write_bytes(own.certificate)
    kube.apply(tls_secret("company", {"tls.crt": own.certificate, "tls.key": own.key}))
    issuer = {"metadata": {"name": "company"}, "spec": {"ca": {"secretName": "company"}}}
    kube.apply({"apiVersion": "cert-manager.io/v1", "kind": "Issuer"} | issuer)
    for options in (["--cert-manager"], ["--issuer", "Issuer/company", "--trust", tmp_path / "ca.crt"]):
        before = deployed.served_certificates()
        deployed.publish(*options)
        issue_all(kube)
        deployed.node.sync()
        assert not before & deployed.served_certificates()
        deployed.decide()
