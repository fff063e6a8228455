"""Puts a coordinator together, and serves until it is told to stop."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import AsyncExitStack
from functools import partial
from typing import Any, NamedTuple

import structlog

from venire.attest.roster import COORDINATOR, Role
from venire.coordinator.audit.assembly import Audit
from venire.coordinator.audit.governing import Governing
from venire.coordinator.checkup import Checkup
from venire.coordinator.collection import Collection
from venire.coordinator.docket import Docket
from venire.coordinator.door import Door
from venire.coordinator.erasing import Erasing
from venire.coordinator.gauging import Gauging
from venire.coordinator.hashing import Hasher
from venire.coordinator.incidents import assembly as incidents
from venire.coordinator.judging import Judging
from venire.coordinator.links import Links
from venire.coordinator.member_service import MemberService
from venire.coordinator.memory.archive import Archive
from venire.coordinator.memory.changing import Changing
from venire.coordinator.memory.origins import find_origins
from venire.coordinator.memory.revalidating import Revalidating
from venire.coordinator.memory.service import MemoryStoreService
from venire.coordinator.memory.shelf import Shelf
from venire.coordinator.models import fetch_models
from venire.coordinator.notifying import Notifying
from venire.coordinator.operator_service import OperatorService
from venire.coordinator.probing import assembly as probing
from venire.coordinator.probing.inquiry import Inquiry
from venire.coordinator.probing.recordkeeping import Recordkeeping
from venire.coordinator.pruning import Pruning
from venire.coordinator.redeeming import Redeeming
from venire.coordinator.replicas import Replicas
from venire.coordinator.round import Court
from venire.coordinator.schedule import every
from venire.coordinator.seating import Seating
from venire.coordinator.settings import CoordinatorSettings
from venire.coordinator.settling import Settling
from venire.coordinator.spending import Spending
from venire.coordinator.trying import Trying
from venire.coordinator.webhooks import destination
from venire.judge.engine import Judge
from venire.policy import Policy, load_policy
from venire.statements import Statements
from venire.store.database import Database
from venire.telemetry import tracing
from venire.transport.credentials import Credentials, read_secret
from venire.transport.exposition import Exposition
from venire.transport.process import settle_heap, until
from venire.transport.serving import Port, Register, require_free, serve_probes
from venire.transport.tls import server_credentials
from venire.transport.watched import Watched
from venire_client.v1 import cluster_pb2_grpc as stubs
from venire_client.v1.cluster_pb2 import EraseRequest
from venire_client.v1.memory_store_pb2_grpc import add_MemoryStoreServiceServicer_to_server

_TIMERS_EVERY_S = 0.5
_RESUME_EVERY_S = 30.0
_PRUNE_EVERY_S = 3_600.0
_FIRST_RESUME_S = 2.0  # for members that were restarted along with the coordinator to come up

log = structlog.get_logger()


class _Parts(NamedTuple):
    docket: Docket
    records: Recordkeeping
    store: Database
    join: Callable[[], Awaitable[None]]
    door: Door
    gauging: Gauging
    audit: Audit
    judging: Judging
    services: dict[str, tuple[object, Register]]
    scheduled: list[Callable[[], Coroutine[Any, Any, None]]]


def load_judge(settings: CoordinatorSettings) -> Judge:
    """Loading can take minutes, so whatever else would stop the start is tried first."""
    require_free(settings.listen, "listen")
    require_free(settings.health, "health")
    if settings.console:
        require_free(settings.console, "console")
    load_policy(settings.policy)
    Credentials(settings, Role.COORDINATOR, COORDINATOR)
    judge = Judge(settings.judge)
    judge.load()
    fetch_models(settings.models())  # the rest load when a write first needs them
    return judge


async def serve(settings: CoordinatorSettings, judge: Judge, stop: asyncio.Event) -> None:
    credentials = Credentials(settings, Role.COORDINATOR, COORDINATOR)
    credentials.key_at(credentials.roster.version)
    governing = Governing(lambda: credentials.roster)
    policy = Watched(lambda: governing.notice(_read_policy(settings, credentials)), settings.policy)
    async with AsyncExitStack() as stack:
        stack.enter_context(tracing.exporting(credentials.principal))
        parts = _assemble(settings, credentials, policy, judge, stack, governing)
        await parts.join()
        await parts.audit.open()
        await parts.records.refresh()  # or a restart would lift every suspension for a moment
        services = {name: (parts.door.before(one), add) for name, (one, add) in parts.services.items()}
        port = Port(settings.listen, "listen", services, server_credentials(lambda: credentials.tls))
        await port.start()
        stack.push_async_callback(port.stop)
        metrics = Exposition(credentials, parts.gauging.families).page
        probes = await serve_probes(
            settings.health, lambda: parts.docket.accepting and parts.store.reachable, metrics=metrics
        )
        stack.callback(probes.close)
        if settings.console:
            from venire.console.serving import Backing, serve_console  # slow to import

            servicers = [one for one, _ in services.values()]
            record = parts.audit.journal.action
            backing = Backing(credentials, servicers, parts.store, parts.judging.assess, record)
            secret = read_secret(settings.hash_key)
            await stack.enter_async_context(
                serve_console(settings.console, settings.console_url, secret, backing)
            )
        for work in parts.scheduled:
            stack.callback(asyncio.create_task(work()).cancel)
        settle_heap()
        log.info(
            "ready", listen=settings.listen, roster_version=credentials.roster.version, judge=judge.version()
        )

        await stop.wait()
        parts.docket.accepting = False
        await port.announce_stop()
        await until(lambda: parts.docket.idle, settings.drain_s)
    log.info("stopped")


def _assemble(
    settings: CoordinatorSettings,
    credentials: Credentials,
    policy: Watched[Policy],
    judge: Judge,
    stack: AsyncExitStack,
    governing: Governing,
) -> _Parts:
    hasher = Hasher(read_secret(settings.hash_key))
    store, judging, links = Database(settings.store), Judging(judge), Links(credentials)
    stack.callback(store.close)
    stack.callback(judging.close)
    audit = Audit(credentials, hasher, policy, store, governing, settings.audit_checkpoint_every_s)
    journal = audit.journal
    spending, notifying = Spending(policy, store), Notifying(credentials, policy, store, settings.console_url)
    trying = Trying(credentials, links, store, policy, spending)
    statements = Statements(judge, settings.conflict_settings())
    archive = Archive(store, Shelf(hasher, lambda: credentials.roster, journal), policy.get, statements)
    stack.callback(archive.close)
    seating = Seating()
    court = Court(credentials, links, judging, trying, partial(find_origins, archive), seating)
    docket = Docket(settings, hasher, policy, court, store, spending, seating, journal)
    inquiry = Inquiry(credentials, hasher, policy, court, store, spending)
    response = incidents.assemble(credentials, policy, archive, inquiry, judging, notifying)
    probes = probing.assemble(credentials, policy, archive, judging, seating, inquiry, response.incidents)
    for close in (links.close, notifying.close, trying.close, docket.abandon):
        stack.push_async_callback(close)
    for closer in response.closers:
        stack.push_async_callback(closer)
    collection = Collection(docket, store, credentials)
    settling = Settling(credentials, policy, store, judging, collection, journal)
    # Each calls the other: an entry may hold a round's text, and a round an entry's.
    changing: Changing = Changing(
        archive, lambda subject: erasing.erase(COORDINATOR, EraseRequest(subject=subject))
    )
    erasing: Erasing = Erasing(
        credentials, hasher, store, docket, collection, judge, changing.withdraw_rounds, journal
    )
    revalidating = Revalidating(archive, credentials, docket.decide, judging, changing)
    memory = MemoryStoreService(credentials, archive, changing, revalidating, seating)
    gauging = Gauging(store, policy.get, lambda: credentials.roster)
    checkup = Checkup(credentials, seating, judge.version(), gauging.store_problem)
    redeeming = Redeeming(credentials, hasher, store, journal)
    members = MemberService(credentials, docket, collection, redeeming, seating, checkup)
    operators = OperatorService(credentials, store, settling, trying, erasing, journal)
    replicas = Replicas(store, credentials, seating, [judge.forget, statements.forget, archive.shelf.forget])
    pruning = Pruning(store, settings.retention_days, erasing.erase_rounds, journal)
    return _Parts(
        docket,
        probes.records,
        store,
        partial(replicas.join, hasher),
        Door(replicas.catch_up),
        gauging,
        audit,
        judging,
        {
            "venire.v1.CoordinatorService": (members, stubs.add_CoordinatorServiceServicer_to_server),
            "venire.v1.OperatorService": (operators, stubs.add_OperatorServiceServicer_to_server),
            "venire.v1.MemoryStoreService": (memory, add_MemoryStoreServiceServicer_to_server),
            **probes.services,
            **response.services,
            **audit.services,
        },
        [
            partial(every, _RESUME_EVERY_S, collection.resume_all, first_after_s=_FIRST_RESUME_S),
            partial(every, _TIMERS_EVERY_S, store.alone(settling.expire_overdue)),
            partial(every, _TIMERS_EVERY_S, replicas.catch_up),
            partial(every, _PRUNE_EVERY_S, store.alone(pruning.prune)),
            partial(every, _TIMERS_EVERY_S, notifying.send_due),
            partial(every, _RESUME_EVERY_S, archive.prepare),
            partial(every, _TIMERS_EVERY_S, store.alone(revalidating.run_due)),
            *probes.scheduled,
            *response.scheduled,
            *audit.scheduled,
        ],
    )


def _read_policy(settings: CoordinatorSettings, credentials: Credentials) -> Policy:
    """A contact that could never be reached is an error now, and not at the first escalation."""
    policy = load_policy(settings.policy)
    for name, contact in policy.contact.items():
        destination(name, contact)
    for warning in policy.warnings(credentials.roster):
        log.warning("policy_warning", problem=warning)
    return policy
