"""The metrics of what all replicas share. They are read from the store, and only while someone scrapes."""

import asyncio
import math
import time
from collections.abc import Callable, Iterator
from statistics import fmean

import structlog
from prometheus_client.metrics_core import Metric

from venire.attest.roster import Roster
from venire.config.policy import Policy
from venire.errors import VenireError
from venire.incidents.durations import times_of
from venire.incidents.incident import Phase
from venire.memory.lineage import EVERYWHERE, Graph
from venire.memory.standing import Status
from venire.store import metrics
from venire.store.database import Connection, Database
from venire.store.metrics import Figures
from venire.telemetry.logs import trace_of
from venire.transport.exposition import gauge, gauges

_WAIT_S = 2.0  # for the store, well within Prometheus's default timeout of 10 s
_LEAST_PAUSE_S = 1.0
_PAUSE_PER_READ = 20  # however large the store, reading figures takes a twentieth of the time at most
_KEPT_S = 300.0  # past this, figures that could not be read again are left out

log = structlog.get_logger()


class StoreMetrics:
    def __init__(self, store: Database, policy: Callable[[], Policy], roster: Callable[[], Roster]) -> None:
        self._store = store
        self._policy = policy
        self._roster = roster
        self._asking: asyncio.Task[str] | None = None
        self._reading: asyncio.Task[None] | None = None
        self._families: list[Metric] = []
        self._read_at = self._due_at = -math.inf

    async def families(self) -> list[Metric]:
        """A replica that has lost the store gives no figures, so that its old ones outvote nobody's."""
        is_up = not await self.store_problem()
        if is_up:
            await self._refresh()
        up = gauge("venire_store_up", "Whether this replica can read the store.", is_up)
        if not is_up or time.monotonic() > self._due_at + _KEPT_S:
            return [up]
        age_s = time.monotonic() - self._read_at
        return [
            up,
            gauge("venire_store_figures_age_seconds", "Since they were read.", age_s),
            *self._families,
        ]

    async def store_problem(self) -> str:
        """Empty if the store answers. One that hangs is asked once, however many are waiting."""
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(self._ask())
        asking = self._asking
        await asyncio.wait([asking], timeout=_WAIT_S)
        return asking.result() if asking.done() else f"The store did not answer within {_WAIT_S:g} s."

    async def _ask(self) -> str:
        try:
            await self._store.read(metrics.answers)
        except VenireError as error:
            return str(error)
        except Exception as error:
            log.error("store_unread", **trace_of(error))
            return f"Reading the store failed with {type(error).__name__}. See the log."
        return ""

    async def _refresh(self) -> None:
        if (self._reading is None or self._reading.done()) and time.monotonic() >= self._due_at:
            self._reading = asyncio.create_task(self._read())
        if self._reading:
            await asyncio.wait([self._reading], timeout=_WAIT_S)

    async def _read(self) -> None:
        try:
            self._families, took_s = await self._store.scan(_read, self._policy(), self._roster())
        except Exception as error:
            log.warning("figures_unread", **trace_of(error))
            return
        self._read_at = time.monotonic()
        self._due_at = self._read_at + max(_LEAST_PAUSE_S, _PAUSE_PER_READ * took_s)


def _read(connection: Connection, policy: Policy, roster: Roster) -> tuple[list[Metric], float]:
    began, now = time.monotonic(), time.time()
    found = metrics.read(connection, now)
    families = [
        *_escalations(found, policy, now),
        *_members(found, roster),
        *_memory(found, policy, now),
        *_incidents(found),
    ]
    return families, time.monotonic() - began


def _escalations(found: Figures, policy: Policy, now: float) -> Iterator[Metric]:
    backlog = dict.fromkeys(policy.panels, metrics.Backlog(0, now)) | found.backlog
    yield gauges(
        "venire_escalations_open",
        "Escalations that have not ended.",
        "panel",
        ((panel, one.escalations) for panel, one in backlog.items()),
    )
    yield gauges(
        "venire_escalations_awaiting_members",
        "Open escalations that will be asked again when their failed members return.",
        "panel",
        ((panel, one.awaiting) for panel, one in backlog.items()),
    )
    yield gauges(
        "venire_escalation_oldest_age_seconds",
        "How long the oldest open escalation has waited.",
        "panel",
        ((panel, max(0.0, now - one.oldest_at)) for panel, one in backlog.items()),
    )


def _members(found: Figures, roster: Roster) -> Iterator[Metric]:
    trust = {member: found.trust[member] for member in roster.members if member in found.trust}
    yield gauges("venire_member_trust", "From 0 to 1, and 0 while it is suspended.", "member", trust.items())
    mean = fmean(trust.values()) if trust else None
    yield gauge("venire_member_trust_mean", "The mean trust of the roster's members.", mean)
    suspended = len(found.suspended & roster.members.keys())
    yield gauge("venire_members_suspended", "Members that an operator has suspended.", suspended)


def _memory(found: Figures, policy: Policy, now: float) -> Iterator[Metric]:
    chains = Graph(found.standings, policy.memory).chains(found.sampled)
    trust = fmean(chain.trust(now) for chain in chains) if chains else None
    verified = fmean(chain.own.status == Status.VERIFIED for chain in chains) if chains else None
    frozen = len(policy.memory.namespaces) if EVERYWHERE in found.frozen else len(found.frozen)
    yield gauge("venire_memory_entries", "Entries that have not been withdrawn.", found.entries)
    yield gauge("venire_memory_trust_mean", "The mean trust of a sample of those entries.", trust)
    yield gauge("venire_memory_verified_ratio", "The share of that sample that is verified.", verified)
    yield gauge("venire_memory_quarantined_entries", "With their descendants.", found.quarantined)
    yield gauge("venire_memory_frozen_namespaces", "Closed by an incident; all, in a lockdown.", frozen)
    yield gauge("venire_memory_suspects_waiting", "Entries that wait to be examined.", found.suspects)


def _incidents(found: Figures) -> Iterator[Metric]:
    phases = {phase: found.phases.get(phase, 0) for phase in Phase}
    yield gauges("venire_incidents", "Incidents, by their present phase.", "phase", phases.items())
    yield gauge("venire_false_alarms", "Incidents that an operator dismissed.", phases[Phase.DISMISSED])
    times: dict[str, list[float]] = {}
    for incident in found.recent:
        for name, seconds in times_of(incident).items():
            times.setdefault(name, []).append(seconds)
    yield gauges(
        "venire_incident_time_seconds",
        "Time to detect, contain and recover, over recent incidents.",
        "to statistic",
        (
            (name, statistic, value)
            for name, seconds in times.items()
            for statistic, value in (("mean", fmean(seconds)), ("max", max(seconds)))
        ),
    )
