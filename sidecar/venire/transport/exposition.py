"""The page at /metrics: this process's own metrics, who it is, and when its certificates expire."""

import asyncio
from collections.abc import Awaitable, Callable, Iterable, Iterator
from importlib.metadata import version

from prometheus_client import generate_latest
from prometheus_client.metrics_core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from venire.telemetry.metrics import REGISTRY
from venire.transport.credentials import Credentials
from venire.transport.expiry import expiries

Shared = Callable[[], Awaitable[Iterable[Metric]]]


def gauge(name: str, meaning: str, value: float | None) -> Metric:
    """With a value of None it has no sample."""
    return GaugeMetricFamily(name, meaning, value)


def gauges(name: str, meaning: str, labels: str, rows: Iterable[tuple[object, ...]]) -> Metric:
    """Each row has a value for each of the `labels`, which spaces divide, and then the number."""
    family = GaugeMetricFamily(name, meaning, labels=labels.split())
    for *values, number in rows:
        family.add_metric([str(value) for value in values], float(number))  # type: ignore[arg-type]
    return family


class Exposition:
    """`shared` gives the figures that are read from the store."""

    def __init__(self, credentials: Credentials, shared: Shared | None = None) -> None:
        self._credentials = credentials
        self._shared = shared
        self._turn = asyncio.Lock()  # the port takes no token, so scrapes get one thread at most
        self._version = ""

    async def page(self) -> bytes:
        given = [*(await self._shared() if self._shared else ()), *self._identity()]
        async with self._turn:
            page = _Page(self._credentials.principal.deployment, given)
            return await asyncio.to_thread(generate_latest, page)

    def _identity(self) -> Iterator[Metric]:
        me, tls = self._credentials.principal, self._credentials.tls
        self._version = self._version or version("venire")
        roster = self._credentials.roster
        who = (me.role, me.id, str(me.id in roster.voters).lower(), self._version, 1)
        yield gauges("venire_info", "Who this is.", "role id votes version", [who])
        yield gauge("venire_roster_version", "Of the roster in use.", roster.version)
        # A chain ends with its first link. A bundle of authorities holds an old one while it is replaced.
        ends = {
            "own": min(expiries(tls.certificate), default=None),
            "authority": max(expiries(tls.authority), default=None),
        }
        yield gauges(
            "venire_certificate_expiry_timestamp_seconds",
            "When a TLS certificate expires.",
            "id certificate",
            [(me.id, which, at) for which, at in ends.items() if at is not None],
        )


class _Page(Collector):
    """Every series names its deployment, so that rules can add up replicas and keep deployments apart."""

    def __init__(self, deployment: str, given: list[Metric]) -> None:
        self._label = {"venire_deployment": deployment}
        self._given = given

    def collect(self) -> Iterator[Metric]:
        for family in (*REGISTRY.collect(), *self._given):
            labelled = Metric(family.name, family.documentation, family.type)
            labelled.samples = [
                sample._replace(labels=sample.labels | self._label)
                for sample in family.samples
                if sample.name != f"{family.name}_created"
            ]
            yield labelled
