"""Proposes wordings to the members that answered, and gathers their signed confirmations."""

import asyncio
import os
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

import structlog
from nacl.signing import SigningKey

from venire.attest.ballot import VerifiedBallot
from venire.attest.bundle import Bundle, Sealer, decode_bundle
from venire.attest.certificate import Unheard
from venire.attest.confirmation import Proposal, VerifiedConfirmation, open_confirmation
from venire.attest.envelope import digest, sign
from venire.attest.request import Query
from venire.attest.roster import COORDINATOR, Roster
from venire.coordinator.links import Link, Links
from venire.coordinator.metrics import count_confirmation
from venire.errors import AttestationError
from venire.limits import MAX_BALLOT_BYTES, MAX_PROPOSED, MAX_WORDINGS
from venire.rounds.prices import Usage, usage_of
from venire.rounds.replies import Reply
from venire_client.v1 import cluster_pb2

# The wordings depend on who has answered. So they wait for the last members for this long after a quorum
# has answered, or for as long again as that took, and leave half of the time for confirming.
_PATIENCE_S = 10.0

log = structlog.get_logger()


class ConfirmationCollector:
    def __init__(
        self,
        query: Query,
        shown: Bundle,
        roster: Roster,
        key: SigningKey,
        links: Links,
        *,
        repeatable: bool = False,
    ) -> None:
        self._repeatable = repeatable
        self._query = query
        self._query_digest = digest(shown.envelope)
        question = query.request.question
        self._shown = Bundle(shown.envelope, {question: shown.texts[question]})
        self._roster = roster
        self._key = key
        self._links = links
        self._loop = asyncio.get_running_loop()
        self._began_at = self._loop.time()
        self._propose_at: float | None = None
        self._end_at: float | None = None
        self._more_at = 0.0
        self._timers: list[asyncio.TimerHandle] = []
        self._sealer = Sealer(os.urandom)
        self._open: dict[str, tuple[Link, list[str]]] = {}
        self._asked: dict[str, set[str]] = {}
        self._failed: set[str] = set()
        self._arrived: list[tuple[str, cluster_pb2.PollResponse | None]] = []
        self.wake: Callable[[], None] = lambda: None
        self.wordings: dict[str, str] = {}  # the digest of each that was proposed
        self.confirmations: dict[str, list[VerifiedConfirmation]] = {}
        self.unheard: dict[str, Unheard] = {}  # those who were asked, and signed nothing

    @property
    def waiting(self) -> bool:
        return bool(self._open)

    @property
    def has_news(self) -> bool:
        return bool(self._arrived)

    def is_time_to_propose(self, *, quorum_answered: bool, all_heard: bool) -> bool:
        now = self._loop.time()
        if self._propose_at is None and quorum_answered and not all_heard:
            self._propose_at = self._wake_in(self._patience_s())
        return all_heard or (self._propose_at is not None and now >= self._propose_at)

    def is_time_to_end(self) -> bool:
        """Once the outcome is certain, those still confirming get a while to be counted in it."""
        if self._end_at is None:
            self._end_at = self._wake_in(self._patience_s())
        return self._loop.time() >= self._end_at

    def applied(self, replies: Mapping[str, Reply]) -> dict[str, Reply]:
        """The replies, each with what its member has confirmed so far."""
        self._take_arrivals()
        return self._applied(replies, self._failed)

    def at_best(self, replies: Mapping[str, Reply]) -> dict[str, Reply]:
        """The same, if the members that could not be reached come back to confirm."""
        return self._applied(replies, self._failed - self.lost(timed_out=False))

    def lost(self, *, timed_out: bool) -> set[str]:
        """Those that could not be reached to confirm, and with `timed_out` those that are still at it."""
        unreachable = {member for member, why in self.unheard.items() if why == Unheard.UNREACHABLE}
        return unreachable | set(self._open if timed_out else ())

    def carry_over(
        self, earlier: Mapping[str, Sequence[VerifiedConfirmation]], away: Collection[str]
    ) -> None:
        """What a member signed in an earlier hearing stands, and it is not shown that wording again."""
        self._failed.update(away)
        self.unheard |= dict.fromkeys(away, Unheard.UNREACHABLE)
        for member, given in earlier.items():
            self.confirmations[member] = list(given)
            for verified in given:
                named = (*verified.confirmation.same, *verified.confirmation.differs)
                self._asked.setdefault(member, set()).update(named)
                self._sealer.texts |= {wording: verified.texts[wording] for wording in named}
                self.wordings |= {verified.texts[wording].text: wording for wording in named}
                if not named:
                    self._failed.add(member)

    def propose(self, wordings: list[str], ballots: Mapping[str, VerifiedBallot]) -> None:
        """Asks each member that is free about the wordings that it has not seen."""
        self._ask(ballots)
        # A member that never replies holds the next wordings back for half of the time, and no longer.
        if not self._open or self._loop.time() >= self._more_at:
            room = min(MAX_WORDINGS, MAX_PROPOSED - len(self.wordings))
            if fresh := [wording for wording in wordings if wording not in self.wordings][:room]:
                self.wordings |= {wording: self._sealer.seal(wording) for wording in fresh}
                self._more_at = self._wake_in(self._left_s() / 2)
                self._ask(ballots)

    def close(self, counted: Collection[str], why: Unheard) -> None:
        """`counted` are those whose ballots still count, and `why` is said of those still confirming."""
        for timer in self._timers:
            timer.cancel()
        self.unheard |= dict.fromkeys(self._open, why)
        self.unheard = {member: why for member, why in sorted(self.unheard.items()) if member in counted}
        while self._open:
            self._open.popitem()[1][0].cancel(self._query.round_id)
        self.confirmations = {m: given for m, given in sorted(self.confirmations.items()) if m in counted}

    def calls(self) -> list[tuple[str, Usage]]:
        """A member that was cut off reports nothing and still costs, so it is charged the median call."""
        signed = [one.confirmation for given in self.confirmations.values() for one in given]
        calls = [(s.signer, usage_of(s)) for s in signed]
        median = sorted((usage for _, usage in calls), key=lambda usage: usage.tokens)[len(calls) // 2 :][:1]
        cut_off = [m for m, why in self.unheard.items() if why in (Unheard.NOT_NEEDED, Unheard.TIMED_OUT)]
        return calls + [(member, usage) for member in cut_off for usage in median]

    def _applied(self, replies: Mapping[str, Reply], failed: Collection[str]) -> dict[str, Reply]:
        return {
            member: replace(
                reply,
                confirms=reply.confirms and member not in failed,
                confirmations=tuple(one.marks for one in self.confirmations.get(member, ())),
            )
            for member, reply in replies.items()
        }

    def _ask(self, ballots: Mapping[str, VerifiedBallot]) -> None:
        for member, verified in ballots.items():
            asked = self._asked.setdefault(member, set())
            unseen = [wording for wording in self.wordings.values() if wording not in asked][:MAX_WORDINGS]
            if unseen and verified.ballot.confirms and member not in self._open.keys() | self._failed:
                asked.update(unseen)
                link = self._links.to([self._roster.members[member]])[member]
                self._open[member] = link, unseen
                link.ask(self._request(verified, unseen), self._deliver)

    def _request(self, verified: VerifiedBallot, wordings: list[str]) -> cluster_pb2.PollRequest:
        proposal = Proposal(
            deployment=self._query.deployment,
            signer=COORDINATOR,
            round_id=self._query.round_id,
            query_digest=self._query_digest,
            wordings=tuple(sorted(wordings)),
            issued_at=time.time(),
            timeout_s=self._left_s(),
        )
        texts = {wording: self._sealer.texts[wording] for wording in proposal.wordings}
        return cluster_pb2.PollRequest(
            round_id=self._query.round_id,
            query=self._shown.encode(),
            own_ballot=Bundle(verified.envelope, verified.texts).encode(),
            proposal=Bundle(sign(proposal, self._key), texts).encode(),
            repeatable=self._repeatable,
        )

    def _deliver(self, member: str, response: cluster_pb2.PollResponse | None) -> None:
        self._arrived.append((member, response))
        self.wake()

    def _take_arrivals(self) -> None:
        arrived, self._arrived = self._arrived, []
        for member, response in arrived:
            _, asked = self._open.pop(member)
            try:
                verified = self._verified(member, response, asked)
            except AttestationError as error:
                count_confirmation(member, ())
                reached = response and not response.unreached
                self.unheard[member] = Unheard.INVALID_BALLOT if reached else Unheard.UNREACHABLE
                self._failed.add(member)
                log.warning(
                    "confirmation_refused", round_id=self._query.round_id, member=member, problem=str(error)
                )
                continue
            self.confirmations.setdefault(member, []).append(verified)
            count_confirmation(member, verified.marks.values())
            if not verified.marks:
                self._failed.add(member)

    def _verified(
        self, member: str, response: cluster_pb2.PollResponse | None, asked: list[str]
    ) -> VerifiedConfirmation:
        if response is None:
            raise AttestationError("The sidecar could not be reached.")
        if not 0 < len(response.confirmation) <= MAX_BALLOT_BYTES:
            raise AttestationError(f"The sidecar sent no confirmation that fits: {response.problem[:300]}")
        bundle = decode_bundle(response.confirmation, "confirmation")
        texts = bundle.texts | self._sealer.texts
        verified = open_confirmation(
            bundle.envelope, texts, member, self._query, self._query_digest, self._roster
        )
        if not {*verified.confirmation.same, *verified.confirmation.differs} <= set(asked):
            raise AttestationError("The confirmation names a wording that was not put to its member.")
        return verified

    def _patience_s(self) -> float:
        spent_s = self._loop.time() - self._began_at
        return min(max(_PATIENCE_S, spent_s), (self._query.soonest_deadline_s - spent_s) / 2)

    def _left_s(self) -> float:
        return max(self._began_at + self._query.deadline_s - self._loop.time(), 0.0)

    def _wake_in(self, delay_s: float) -> float:
        # A timer may fire up to a millisecond early.
        self._timers.append(self._loop.call_later(max(delay_s, 0.0) + 0.005, self.wake))
        return self._loop.time() + delay_s
