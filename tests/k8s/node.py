"""Stands in for a node: it runs a namespace's Pods, resolves its Services, and passes connections on."""

import contextlib
import random
import socket
import socketserver
import threading
import time
from itertools import count

from tests.k8s.pod import Pod
from tests.k8s.volumes import Sources

ENDPOINT_LAG_S = 1.0


class Node:
    def __init__(self, kube, folder, stack):
        self.kube, self.pods, self._folder, self._stack = kube, [], folder, stack
        network = f"127.{random.SystemRandom().randrange(1, 255)}.{random.SystemRandom().randrange(255)}"
        self._ips = (f"{network}.{host}" for host in count(1))
        self._links, hosts = {}, ["127.0.0.1 localhost"]
        for service in kube.get("services")["items"]:
            name, ip, [port] = service["metadata"]["name"], next(self._ips), service["spec"]["ports"]
            self._serve(ip, port, service["spec"]["selector"])
            hosts.append(f"{ip} {name}.{kube.namespace}.svc")
            prefix = name.upper().replace("-", "_")
            self._links |= {f"{prefix}_PORT": f"tcp://{ip}:{port['port']}", f"{prefix}_SERVICE_HOST": ip}
        (folder / "hosts").write_text("\n".join(hosts) + "\n")
        (folder / "nsswitch.conf").write_text("hosts: files\n")

    def run(self, manifests, *, only_sidecars=False):
        sources = Sources(self.kube)
        pods = [self._mount(manifest, sources) for manifest in manifests]
        for stage in ["sidecars"] if only_sidecars else ["sidecars", "containers"]:
            containers = [(pod, container) for pod in pods for container in getattr(pod, stage)]
            for pod, container in containers:
                pod.start(container, sources)
            for pod, container in containers:
                pod.await_start(container)
        self.pods += pods
        return pods

    def execute(self, manifest, *command):
        sources = Sources(self.kube)
        return self._mount(manifest, sources).execute(sources, *command)

    def sync(self):
        sources = Sources(self.kube)
        for pod in self.pods:
            pod.sync(sources)

    def address_of(self, service):
        return self._links[f"{service.upper().replace('-', '_')}_PORT"].removeprefix("tcp://")

    def _mount(self, manifest, sources):
        pod = Pod(manifest, self._folder, next(self._ips), self._links)
        self._stack.callback(pod.kill)
        pod.sync(sources)
        return pod

    def _endpoint(self, selector):
        """The oldest that is ready. One that is deleted stays listed for a while, which is the worst case."""
        for pod in self.pods:
            listed = pod.deleted_at is None or time.monotonic() < pod.deleted_at + ENDPOINT_LAG_S
            if listed and selector.items() <= pod.labels.items() and pod.is_ready():
                return pod
        return None

    def _serve(self, ip, port, selector):
        def connect(client, *_):
            if pod := self._endpoint(selector):
                with (
                    contextlib.suppress(OSError),
                    socket.create_connection((pod.ip, port["targetPort"])) as server,
                ):
                    back = threading.Thread(target=_copy, args=(server, client), daemon=True)
                    back.start()
                    _copy(client, server)
                    back.join()

        proxy = socketserver.ThreadingTCPServer((ip, port["port"]), connect)
        proxy.daemon_threads = True
        threading.Thread(target=proxy.serve_forever, args=(0.05,), daemon=True).start()
        self._stack.enter_context(proxy)
        self._stack.callback(proxy.shutdown)


def _copy(source, target):
    with contextlib.suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with contextlib.suppress(OSError):
        target.shutdown(socket.SHUT_RDWR)
