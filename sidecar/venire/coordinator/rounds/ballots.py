"""Puts a signed query to its committee, and gathers ballots until the outcome is certain or time is up."""

import asyncio
from collections.abc import Mapping, Sequence

import structlog

from venire.attest.certificate import AppliedPolicy, Unheard
from venire.attest.confirmation import VerifiedConfirmation
from venire.attest.request import Query
from venire.attest.roster import Roster
from venire.consensus.early_stop import could_be_settled
from venire.consensus.terms import Ask
from venire.coordinator.judge_worker import JudgeWorker
from venire.coordinator.links import Links
from venire.coordinator.rounds.ballot_box import BallotBox
from venire.coordinator.rounds.ballot_box import FindOrigins as FindOrigins
from venire.coordinator.rounds.committee import CommitteeSelector
from venire.coordinator.rounds.confirmations import ConfirmationCollector
from venire.coordinator.rounds.endings import ConfirmedEnding, JudgedEnding
from venire.coordinator.rounds.polls import Polls, Renew
from venire.coordinator.rounds.retries import Retries
from venire.rounds.deliberation import Judgement
from venire.rounds.prices import Usage, usage_of
from venire.values.question import Question
from venire_client.v1 import cluster_pb2

log = structlog.get_logger()


class BallotCollector:
    def __init__(
        self,
        query: Query,
        query_digest: str,
        question: Question,
        policy: AppliedPolicy,
        roster: Roster,
        find_origins: FindOrigins,
        selector: CommitteeSelector,
        confirmation_collector: ConfirmationCollector | None = None,
    ) -> None:
        self._confirming = confirmation_collector
        self.round_id = query.round_id
        self._selector = selector
        self.query = query
        self.query_digest = query_digest
        self._question = question
        self._panel = policy.panel
        self._roster = roster
        self._news = asyncio.Event()
        if confirmation_collector:
            confirmation_collector.wake = self._news.set
        self.box = box = BallotBox(query, query_digest, policy, roster, find_origins)
        self.ballots, self.replies = box.ballots, box.replies
        self.unheard, self.origins = box.unheard, box.origins
        self.unasked: tuple[str, ...] = ()
        self.awaited: tuple[str, ...] = ()  # the members that failed, if they could still bring a consensus
        self._polls: Polls  # this and the next two from `hold` on
        self._retries: Retries
        self._ending: JudgedEnding

    @property
    def confirmations(self) -> Mapping[str, Sequence[VerifiedConfirmation]]:
        return self._confirming.confirmations if self._confirming else {}

    @property
    def unconfirmed(self) -> dict[str, Unheard]:
        return self._confirming.unheard if self._confirming else {}

    @property
    def wordings(self) -> Mapping[str, str]:
        """The digest under which each was proposed."""
        return self._confirming.wordings if self._confirming else {}

    def calls(self) -> list[tuple[str, Usage]]:
        """What each call to a member reported: its ballot, and each of its confirmations."""
        signed = (verified.ballot for verified in self.ballots.values())
        calls = [(s.signer, usage_of(s)) for s in signed]
        return calls + (self._confirming.calls() if self._confirming else [])

    def tokens(self) -> dict[str, int]:
        totals = dict.fromkeys(self.ballots, 0)
        for member, usage in self.calls():
            totals[member] += usage.tokens
        return totals

    async def hold(
        self,
        query_bundle: bytes,
        links: Links,
        judge_worker: JudgeWorker,
        renew: Renew | None = None,
        *,
        resumed: bool = False,
    ) -> Judgement:
        """Without `renew` no member is asked twice. `resumed` says that the round was heard before."""
        loop, box = asyncio.get_running_loop(), self.box
        retry_s = self._panel.retry_for_s if renew and not resumed else 0.0
        repeatable = bool(renew and (retry_s or self._heals))
        self._polls = polls = Polls(
            self.query,
            box.terms,
            query_bundle,
            self._roster,
            links,
            self._deliver,
            renew,
            repeatable=repeatable,
        )
        self._retries = Retries(links.presence, retry_s, self._news.set)
        parts = box, polls, self._question, judge_worker
        self._ending = ConfirmedEnding(*parts, self._confirming) if self._confirming else JudgedEnding(*parts)
        box.unseat(self._selector.suspended)
        if resumed:
            polls.ask_again(box.outstanding)
            self._news.set()
        elif box.stops_early and self._panel.ask == Ask.AS_NEEDED:
            polls.ask_first(box.outstanding)
        else:
            polls.ask_all(box.outstanding)
        deadline = loop.call_later(self.query.deadline_s, self._close)
        hurry = loop.call_later(self.query.soonest_deadline_s, self._hurry)
        # A sidecar takes a query once, so a hearing that is cut short leaves its members answering.
        heard_again = resumed
        try:
            with self._selector.listening(self._news.set):
                judgement = await self._gather()
            if judgement.tally.reason and renew:
                self.awaited = await self._awaited(judgement)
            heard_again = bool(self.awaited) and self._heals
            box.give_up(self._why_unheard())
            self.unasked = tuple(sorted(box.outstanding.keys() & polls.unasked))
        finally:
            deadline.cancel()
            hurry.cancel()
            self._retries.close()
            polls.close(self.unheard, self.ballots, let_finish=heard_again)
            if self._confirming:
                self._confirming.close(self.ballots, self._why_unheard())
            self._close()
        return judgement

    @property
    def _heals(self) -> bool:
        return bool(self._panel.ask_again_within_s) and not self.query.request.shadow

    def _why_unheard(self) -> Unheard:
        return Unheard.TIMED_OUT if self.box.closed or self.box.hurried else Unheard.NOT_NEEDED

    async def _gather(self) -> Judgement:
        box = self.box
        while True:
            self._news.clear()
            self._take_arrivals()
            while box.unresolved:
                await box.resolve()
                self._take_arrivals()
            counts = (box.terms, len(box.replies), len(box.outstanding))
            watching = (box.stops_early or self._confirming) and could_be_settled(*counts)
            if box.closed or not box.outstanding or box.hurried or watching or self._polls.unasked:
                judgement = await self._ending.judgement()
                if judgement and await self._waits_for_failed(judgement):
                    self._polls.ask_rest(box.outstanding)
                    judgement = None
                if box.seated(self._selector.suspended):
                    continue
                if judgement:
                    return judgement
            await self._news.wait()

    async def _waits_for_failed(self, judgement: Judgement) -> bool:
        """A member that failed never holds up a consensus, nor an escalation that it could not prevent."""
        box = self.box
        if not (judgement.tally.reason and box.failed) or box.closed or box.hurried:
            return False
        # The healthy members are heard now, so that their ballots stand when the others are asked again.
        waits = self._retries.pending or (self._heals and box.outstanding)
        return bool(waits) and await self._ending.could_be_cured(judgement, box.outstanding | box.failed)

    async def _awaited(self, judgement: Judgement) -> tuple[str, ...]:
        """A member that only missed the caller's own deadline has not failed."""
        box, confirming = self.box, self._confirming
        failed = {*box.failed, *(box.outstanding if box.closed else ())}
        failed |= confirming.lost(timed_out=box.closed) & box.ballots.keys() if confirming else set()
        if failed and await self._ending.could_be_cured(judgement, box.outstanding | box.failed):
            return tuple(sorted(failed))
        return ()

    def _take_arrivals(self) -> None:
        box = self.box
        box.unseat(self._selector.suspended)
        for member in box.take_arrivals():
            self._retries.begin(member)
        if not box.closed and (returned := self._retries.take_returned()):
            log.debug("tried_again", round_id=self.round_id, members=returned)
            self._polls.ask_again(box.reopen(returned))

    def _hurry(self) -> None:
        self.box.hurried = True
        self._news.set()

    def _deliver(self, member: str, response: cluster_pb2.PollResponse | None) -> None:
        if self.box.closed:
            return
        self.box.arrived.append((member, response))
        self._news.set()

    def _close(self) -> None:
        self.box.closed = True
        self._news.set()
