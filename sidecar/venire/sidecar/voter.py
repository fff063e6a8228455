"""Turns the coordinator's signed query into this member's signed ballot."""

import os
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import replace

import structlog

from venire.agents.callback import CallbackAgent
from venire.agents.interface import Agent, AgentQuery, AgentReply, Confirming
from venire.attest.ballot import Ballot, Failure, Isolation, check_reply
from venire.attest.bundle import Bundle, Sealer, decode_bundle
from venire.attest.content import fit_reason
from venire.attest.envelope import digest, peek, sign
from venire.attest.renewal import Renewal, open_renewal
from venire.attest.request import Query, open_matter
from venire.attest.roster import COORDINATOR, Role
from venire.consensus.terms import MemoryMode
from venire.errors import AttestationError, BadInputError, VenireError
from venire.limits import MAX_CLOCK_SKEW_S, MAX_EXPOSURE
from venire.remote.coordinator import Upstream
from venire.rounds.replies import split_reply
from venire.sidecar.agent_calls import AgentCallLog
from venire.sidecar.exposure import Exposure, OpenQuery
from venire.sidecar.kept_ballots import KeptBallots
from venire.sidecar.settings import SidecarSettings
from venire.sidecar.turns import WAITING, Turns
from venire.telemetry import tracing
from venire.transport.credentials import Credentials
from venire_client.shared import recall_of
from venire_client.v1.cluster_pb2 import AgentCalls
from venire_client.v1.memory_pb2 import RecallRequest

_PROMPTED = 5  # entries

log = structlog.get_logger()


class Voter:
    def __init__(
        self,
        settings: SidecarSettings,
        credentials: Credentials,
        upstream: Upstream,
        agent: Agent,
        is_single_threaded: Callable[[], bool],
        exposure: Exposure,
        confirming: Confirming | None = None,
    ) -> None:
        self._settings = settings
        self._credentials = credentials
        self._upstream = upstream
        self._agent = agent
        self._confirming = confirming
        self._exposure = exposure
        self._kept = KeptBallots()
        self.turns = Turns(settings.max_open_queries, is_single_threaded)
        self.calls = AgentCallLog()

    @property
    def idle(self) -> bool:
        return self.turns.idle

    @property
    def agent_state(self) -> str:
        if not isinstance(self._agent, CallbackAgent):
            return "endpoint"
        return "connected" if self._agent.connected else "absent"

    def calls_message(self) -> AgentCalls:
        if isinstance(self._agent, CallbackAgent):
            return self.calls.message(self._agent.connected_at)
        return self.calls.message()

    def agent_waits(self) -> AbstractContextManager[None]:
        return self.turns.agent_waits()

    async def vote(self, signed_query: bytes, signed_renewal: bytes = b"", *, keep: bool = False) -> bytes:
        """With a renewal, a round that has a ballot gets that ballot again, if it was to `keep`."""
        bundle = decode_bundle(signed_query, "query")
        query, renewal = await self._accept(bundle, signed_renewal)
        if kept := self._kept.standing(query.round_id, renewal):
            return kept
        key = self._credentials.key_at(query.roster_version)
        matter, _ = open_matter(query.request, bundle.texts)
        had_broken = self._kept.note_asked(query.round_id)
        asked = AgentQuery(
            query.round_id,
            matter.question,
            matter.evidence,
            renewal.timeout_s if renewal else query.deadline_s,
            query.request.signer,
            matter.panel,
            query.stakes,
            matter.memory_mode,
            matter.action,
        )
        with self._exposure.sitting(query) as open_query:
            first, reply = await self._ask_in_turns(asked, open_query)
        if len(open_query.served) > MAX_EXPOSURE:
            note = (
                f"The agent was served over {MAX_EXPOSURE} entries, which is more than a ballot can record."
            )
            reply = replace(reply, text=None, note=note)
        reason = fit_reason(reply.reason)
        if not reason and reply.text is not None:
            _, reason = split_reply(matter.question, reply.text)
        sealer = Sealer(os.urandom)
        failure = _failure(reply, had_broken=had_broken)
        ballot = Ballot(
            deployment=query.deployment,
            signer=self._settings.member,
            round_id=query.round_id,
            query_digest=digest(bundle.envelope),
            answer=None if reply.text is None else sealer.seal(reply.text),
            note=sealer.seal(reply.note) if reply.note else None,
            sources=sealer.seal_json(reply.sources),
            confidence=reply.confidence,
            isolation=self._isolation(reply, open_query),
            exposed_to=tuple(sorted(open_query.served)[:MAX_EXPOSURE]),
            first_answer=None if first is None else sealer.seal(first),
            reason=sealer.seal(reason) if reason else None,
            model=reply.model,
            tokens=reply.tokens,
            input_tokens=reply.input_tokens,
            output_tokens=reply.output_tokens,
            confirms=self._confirming is not None and self._confirming.confirms,
            failure=failure or "",
        )
        tracing.note(round_id=query.round_id, member=ballot.signer, abstained=reply.text is None)
        log.debug("voted", round_id=query.round_id, abstained=reply.text is None)
        signed = Bundle(sign(ballot, key), sealer.texts).encode()
        self._kept.note_end(query.round_id, failure, had_broken=had_broken)
        if keep:
            self._kept.keep(query.round_id, signed)
        return signed

    async def _accept(self, bundle: Bundle, signed_renewal: bytes) -> tuple[Query, Renewal | None]:
        version = peek(bundle.envelope, Query).roster_version
        roster = await self._upstream.roster_at_least(version)
        query = roster.open(bundle.envelope, Query, COORDINATOR, Role.COORDINATOR, version)
        if self._settings.member not in query.committee and self._settings.member not in query.candidates:
            raise AttestationError("This member is not on the query's committee.")
        renewal = (
            open_renewal(signed_renewal, query, digest(bundle.envelope), roster) if signed_renewal else None
        )
        if abs(time.time() - (renewal or query).issued_at) > MAX_CLOCK_SKEW_S:
            raise AttestationError(
                f"The query is stale, or the clocks are over {MAX_CLOCK_SKEW_S:g} s apart."
            )
        return query, renewal

    def _isolation(self, reply: AgentReply, open_query: OpenQuery) -> Isolation:
        if open_query.served:
            return Isolation.EXPOSED
        enforced = reply.wrote_prompt or self._settings.enforces_isolation
        return Isolation.ENFORCED if enforced else Isolation.OBSERVED

    async def _ask_in_turns(self, query: AgentQuery, open_query: OpenQuery) -> tuple[str | None, AgentReply]:
        """The answer given before memory, if one was asked for, and the reply that counts."""
        if not open_query.query.request.answer_first:
            return None, _within_limits(await self._ask(query), query.round_id)
        open_query.mode, began = MemoryMode.ISOLATED, time.monotonic()
        alone = replace(query, memory_mode=MemoryMode.ISOLATED, timeout_s=query.timeout_s / 2)
        first = _within_limits(await self._ask(alone), query.round_id)
        if time.monotonic() - began >= alone.timeout_s:
            return None, first  # its late reply would be taken for the second
        open_query.mode, left_s = query.memory_mode, query.timeout_s - (time.monotonic() - began)
        second = await self._ask(replace(query, timeout_s=left_s, first_answer=first.text))
        both = second.plus_tokens(first.tokens, first.input_tokens, first.output_tokens)
        both = replace(both, unreached=first.unreached and second.unreached)
        return first.text, _within_limits(both, query.round_id)

    async def _with_memory(self, query: AgentQuery) -> AgentQuery:
        """A model behind a chat endpoint cannot recall, so the sidecar does it."""
        if self._settings.agent is None or query.memory_mode == MemoryMode.ISOLATED:
            return query
        request = RecallRequest(
            query=query.question.text, limit=_PROMPTED, context={"round_id": query.round_id}
        )
        try:
            recalled = recall_of(await self._exposure.recall(request))
        except VenireError as error:
            log.warning("recall_failed", round_id=query.round_id, problem=str(error))
            return query
        return replace(query, memory=recalled.for_prompt())

    async def _ask(self, query: AgentQuery) -> AgentReply:
        called = False

        async def answer() -> AgentReply:
            nonlocal called
            called = True
            return await self._agent.answer(await self._with_memory(query))

        def unanswered(cause: str) -> AgentReply:
            """An agent that waits for a round of its own is not at fault."""
            failed = cause != WAITING
            return AgentReply(None, cause, failed=failed, unreached=failed and not called)

        return await self.calls.watch(self.turns.take(query.round_id, query.timeout_s, answer, unanswered))


def _failure(reply: AgentReply, *, had_broken: bool) -> Failure | None:
    if not reply.failed:
        return None
    return Failure.UNREACHED if reply.unreached else Failure.BROKE_AGAIN if had_broken else Failure.BROKE


def _within_limits(reply: AgentReply, round_id: str) -> AgentReply:
    """An answer over a limit abstains. It is never cut, as the part that is lost could be what differs."""
    try:
        check_reply(reply.text or "", reply.note, reply.confidence, reply.sources, reply.model, reply.tokens)
        if reply.text is not None and not reply.text.strip():
            raise BadInputError("The answer is empty.")
    except BadInputError as error:
        log.warning("answer_refused", round_id=round_id, problem=str(error))
        return AgentReply(None, str(error), wrote_prompt=reply.wrote_prompt, reason=reply.reason)
    return reply
