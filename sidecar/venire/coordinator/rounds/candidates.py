"""Hears candidates, who answer without voting: beside a live round, or later on a stored one."""

import asyncio
import contextlib
import os
import time

import msgspec
import structlog

from venire.attest.ballot import open_ballot
from venire.attest.bundle import Bundle, decode_bundle
from venire.attest.check import Checked
from venire.attest.envelope import digest, sign
from venire.attest.request import Query, open_matter
from venire.attest.trial import Trial
from venire.config.policy import Policy
from venire.coordinator.links import Link, Links
from venire.coordinator.rounds.budgets import BudgetEnforcer
from venire.errors import AttestationError, RefusedError, VenireError
from venire.rounds.prices import Usage, usage_of
from venire.store.database import Database
from venire.store.rounds import candidates
from venire.store.rounds.usage import Account
from venire.transport.credentials import Credentials
from venire.transport.watched import Watched
from venire_client.v1 import cluster_pb2

log = structlog.get_logger()


class CandidateRunner:
    def __init__(
        self,
        credentials: Credentials,
        links: Links,
        store: Database,
        policy: Watched[Policy],
        budget_enforcer: BudgetEnforcer,
    ) -> None:
        self._credentials = credentials
        self._links = links
        self._store = store
        self._policy = policy
        self._budget_enforcer = budget_enforcer
        self._tasks: set[asyncio.Task[None]] = set()

    def beside(self, query: Query, signed: Bundle) -> None:
        """Call this from the round's task. The round never waits for a candidate, nor cuts one short."""
        round_task = asyncio.current_task()
        for member, link in self._links_to(query).items():
            task = asyncio.create_task(self._beside(member, link, query, signed, round_task))
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def later(self, operator: str, checked: Checked, member: str) -> bytes:
        """Ask a candidate a stored round's query. The operator is charged one round of its panel."""
        roster, request, round_id = (
            self._credentials.roster,
            checked.query.request,
            checked.certificate.round_id,
        )
        panel = self._policy.get().find_panel(request.panel)
        if member not in panel.candidates or member not in roster.members:
            raise RefusedError(
                f"{member[:80]!r} is not a member named in `candidates` of panel {panel.name!r}."
            )
        if checked.matter is None:
            raise RefusedError(f"The text of round {round_id} was erased.")
        account = Account(operator, panel.name)
        counted = await self._budget_enforcer.reserve(account)
        query = msgspec.structs.replace(
            checked.query,
            round_id=os.urandom(16).hex(),
            roster_version=roster.version,
            committee={},
            candidates=(member,),
            issued_at=time.time(),
            deadline_s=panel.deadline_s,
        )
        texts = open_matter(request, checked.bundle.texts)[1]
        signed = Bundle(sign(query, self._credentials.key_at(roster.version)), texts)
        trial, used = await self._hear(member, self._links_to(query)[member], query, signed)
        await self._budget_enforcer.charge(account, [(member, used)], counted=counted)
        await self._store.write(candidates.add, round_id, member, trial)
        return trial

    async def close(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _links_to(self, query: Query) -> dict[str, Link]:
        members = self._credentials.roster.members
        return self._links.to([members[name] for name in query.candidates if name in members])

    async def _beside(
        self, member: str, link: Link, query: Query, signed: Bundle, round_task: asyncio.Task[object] | None
    ) -> None:
        try:
            trial, used = await self._hear(member, link, query, signed)
            account = Account(query.request.signer, query.request.panel)
            await self._budget_enforcer.charge(account, [(member, used)], counted=True)
            if round_task:
                await asyncio.wait([round_task])
            await self._store.write(candidates.add, query.round_id, member, trial)
        except VenireError as error:
            log.warning("candidate_unheard", round_id=query.round_id, member=member, problem=str(error))

    async def _hear(self, member: str, link: Link, query: Query, signed: Bundle) -> tuple[bytes, Usage]:
        arrivals: asyncio.Queue[cluster_pb2.PollResponse | None] = asyncio.Queue()
        response = None
        link.ask(
            cluster_pb2.PollRequest(round_id=query.round_id, query=signed.encode()),
            lambda _, r: arrivals.put_nowait(r),
        )
        try:
            with contextlib.suppress(TimeoutError):
                response = await asyncio.wait_for(arrivals.get(), query.deadline_s)
        finally:
            link.cancel(query.round_id)
        if response is None:
            raise RefusedError(f"Candidate {member!r} could not be reached, or did not answer in time.")
        try:
            bundle, roster = decode_bundle(response.ballot, "ballot"), self._credentials.roster
            ballot = open_ballot(
                bundle.envelope, bundle.texts, member, query, digest(signed.envelope), roster, candidate=True
            )
        except AttestationError as error:
            raise RefusedError(
                f"Candidate {member!r} sent no valid ballot. {response.problem[:300] or error}"
            ) from None
        trial = Trial(signed.envelope, Bundle(bundle.envelope, ballot.texts))
        return msgspec.json.encode(trial), usage_of(ballot.ballot)
