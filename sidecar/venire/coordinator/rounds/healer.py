"""Puts open escalations to their committees again: when failed members return, or when an operator asks."""

import asyncio
import math
import time
from collections.abc import Callable

import structlog

from venire.attest.bundle import decode_bundle
from venire.attest.certificate import AppliedPolicy
from venire.attest.check import Checked, check_certificate
from venire.config.policy import Policy
from venire.coordinator.audit.journal import Journal
from venire.coordinator.metrics import count_hearing
from venire.coordinator.presence import WATCH_EVERY_S, Presence
from venire.coordinator.rounds import rehearing
from venire.coordinator.rounds.budgets import BudgetEnforcer
from venire.coordinator.rounds.committee import CommitteeSelector
from venire.coordinator.rounds.decisions import DecisionCollector
from venire.coordinator.rounds.runner import RoundRunner, applicable_policy
from venire.errors import OverloadedError, UnavailableError, VenireError
from venire.limits import MAX_HEARINGS_AT_ONCE, MAX_PAGE
from venire.rounds.hearings import (
    Hearing,
    calls_only_in,
    has_news,
    plan_hearing,
    request_of,
    require_replaceable,
)
from venire.store.database import Database
from venire.store.rounds import awaited, escalations, search
from venire.store.rounds.awaited import Awaited
from venire.store.rounds.usage import Account
from venire.telemetry.logs import trace_of
from venire.transport.credentials import Credentials
from venire.transport.watched import Watched

_LOOK_AGAIN_S = 1.0  # for more work, while hearings are slow
_FRUITLESS_S = 1.0  # a ping cannot tell that an endpoint is down, so hearings find out, and are paced
_TURN = "ask again"

log = structlog.get_logger()


class Healer:
    def __init__(
        self,
        credentials: Credentials,
        policy: Watched[Policy],
        store: Database,
        round_runner: RoundRunner,
        presence: Presence,
        selector: CommitteeSelector,
        budget_enforcer: BudgetEnforcer,
        decisions: DecisionCollector,
        journal: Journal,
        forget: Callable[[], None],
    ) -> None:
        """`forget` empties the judge's caches."""
        self._credentials = credentials
        self._policy = policy
        self._store = store
        self._round_runner = round_runner
        self._presence = presence
        self._selector = selector
        self._budget_enforcer = budget_enforcer
        self._decisions = decisions
        self._journal = journal
        self._forget = forget

    def plan(self, checked: Checked, *, by_operator: bool) -> tuple[Hearing, AppliedPolicy]:
        """Raises the reason why this round cannot be asked again."""
        policy = applicable_policy(self._policy.get(), request_of(checked))
        roster, suspended = self._credentials.roster, self._selector.suspended
        return plan_hearing(checked, policy, roster, suspended, time.time(), by_operator=by_operator), policy

    async def require_budget(self, checked: Checked) -> None:
        request = checked.query.request
        await self._budget_enforcer.require_tokens(Account(request.signer, request.panel))

    async def ask_due(self) -> float | None:
        """One replica at a time, so that the limit on hearings holds for all of them."""
        if await self._store.read(awaited.is_empty):
            return None
        async with self._store.turn(_TURN, wait=False) as held:
            if not held:
                return WATCH_EVERY_S
            if await self._store.read(awaited.spent, time.time(), 1):
                await self._store.write(awaited.remove_spent, time.time(), MAX_PAGE)
            running: dict[asyncio.Task[bool], str] = {}
            try:
                await self._work_through(running)
            finally:
                for task in running:
                    task.cancel()
                await asyncio.gather(*running, return_exceptions=True)
        return WATCH_EVERY_S if await self._store.read(awaited.member_sets, math.inf) else None

    async def _work_through(self, running: dict[asyncio.Task[bool], str]) -> None:
        """It starts with two, and each hearing that brings news makes room for one more."""
        width = 2
        while True:
            for row in await self._due(list(running.values()), width - len(running)):
                running[asyncio.create_task(self._attempt(row))] = row.round_id
            if not running:
                return
            done, _ = await asyncio.wait(running, timeout=_LOOK_AGAIN_S, return_when=asyncio.FIRST_COMPLETED)
            for task in done:
                del running[task]
                width = min(width + 1, MAX_HEARINGS_AT_ONCE) if task.result() else max(width - 1, 2)

    async def _due(self, besides: list[str], most: int) -> list[Awaited]:
        if most <= 0:
            return []
        waiting = await self._store.read(awaited.member_sets, time.time())
        members = {member for names in waiting for member in names.split()}
        # One that can no longer sit will not come back, so its rounds are looked at too.
        seated = (members & self._credentials.roster.voters.keys()) - self._selector.suspended
        away = await self._presence.away(seated)
        ready = [names for names in waiting if not away.issuperset(names.split())]
        return await self._store.read(awaited.due, ready, time.time(), besides, most)

    async def _attempt(self, row: Awaited) -> bool:
        try:
            return await self._hear(row)
        except (OverloadedError, UnavailableError) as error:  # a budget renews, and a store comes back
            log.warning("ask_again_waits", round_id=row.round_id, problem=str(error))
            await self._store.write(rehearing.postpone, row, time.time())
        except VenireError as error:
            log.warning("not_asked_again", round_id=row.round_id, problem=str(error))
            await self._store.write(rehearing.leave, row)
        except Exception as error:
            log.error("ask_again_failed", round_id=row.round_id, **trace_of(error))
            await self._store.write(rehearing.leave, row)
        return False

    async def _hear(self, row: Awaited) -> bool:
        stored = await self._store.read(escalations.find_open, row.round_id)
        earlier = check_certificate(decode_bundle(stored.bundle, "certificate"), self._credentials.roster)
        hearing, policy = self.plan(earlier, by_operator=bool(row.operator))
        await self.require_budget(earlier)
        if not row.operator:
            hearing = hearing.without(await self._presence.away(hearing.asked))
        decided = await self._round_runner.resume(hearing, policy)
        if (await self._store.read(search.find, row.round_id)).erased_at is not None:
            self._forget()  # the judge has read it since
        # The old certificate is given up only for one that checks.
        later = check_certificate(decided.bundle, self._credentials.roster)
        require_replaceable(earlier, later, time.time())
        if not has_news(earlier, later):
            if spent := [call for call in calls_only_in(later, earlier) if call[1].tokens]:
                await self._budget_enforcer.charge(Account(stored.caller, stored.panel), spent, counted=True)
            await self._store.write(rehearing.follow, row, earlier, time.time())
            await asyncio.sleep(0 if row.operator else _FRUITLESS_S)
            return False
        reheard = rehearing.Reheard(row, stored.bundle, hearing, decided, later)
        if await self._store.write(rehearing.record, reheard, self._journal, self._policy.get(), time.time()):
            self._decisions.announce_settlement()
            count_hearing(later.certificate)
            outcome, reason = later.certificate.outcome, later.certificate.reason
            log.info(
                "asked_again", round_id=row.round_id, outcome=outcome, reason=reason, operator=row.operator
            )
        return True
