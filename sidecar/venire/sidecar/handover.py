"""Passes queries on to this member's other replicas when this one is leaving, or has no agent.

The coordinator holds one stream to a member, and no load balancer can move that. So the sidecar asks it
to dial again, and still answers whatever arrives.
"""

import asyncio
from collections.abc import Callable

from venire.sidecar.settings import SidecarSettings
from venire.transport.outbox import Outbox
from venire.transport.process import until
from venire_client.v1.cluster_pb2 import PollResponse


class Handover:
    """It sends nobody away unless `handover_s` is set, as a lone sidecar would only be dialled again."""

    def __init__(
        self, settings: SidecarSettings, has_agent: Callable[[], bool], is_idle: Callable[[], bool]
    ) -> None:
        self._settings = settings
        self._has_agent = has_agent
        self._is_idle = is_idle
        self._streams: set[Outbox[PollResponse]] = set()
        self._leaving = 0
        self.routes = {b"/agentz": self._can_answer} | (
            {b"/drain": self._drain} if settings.handover_s else {}
        )

    def on_query(self, outbox: Outbox[PollResponse]) -> None:
        self._streams.add(outbox)
        if self._leaving or not self._has_agent():
            self._send_away(outbox)

    def on_close(self, outbox: Outbox[PollResponse]) -> None:
        self._streams.discard(outbox)

    def leave(self) -> None:
        self._leaving += 1
        for outbox in self._streams:
            self._send_away(outbox)

    async def _can_answer(self) -> bool:
        return self._has_agent()

    async def _drain(self) -> bool:
        """For before the agent is stopped. Nothing of it lasts, as the agent alone may be restarting."""
        self.leave()
        try:
            await asyncio.sleep(self._settings.handover_s)
            await until(self._is_idle, self._settings.drain_s)
            return self._is_idle()
        finally:
            self._leaving -= 1

    def _send_away(self, outbox: Outbox[PollResponse]) -> None:
        if self._settings.handover_s:
            outbox.send("", PollResponse())
