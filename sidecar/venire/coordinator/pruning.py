"""Applies `retention_days`, in batches small enough that no round waits long for one."""

import time
from collections.abc import Awaitable, Callable

import structlog

from venire.coordinator.audit.journal import UNRECORDED, Journal
from venire.store import incident_records, retention
from venire.store.database import Connection, Database

_BATCH = 200

log = structlog.get_logger()


class Pruning:
    def __init__(
        self,
        store: Database,
        days: float | None,
        erase_rounds: Callable[[list[str]], Awaitable[None]],
        journal: Journal = UNRECORDED,
    ) -> None:
        self._journal = journal
        self._store = store
        self._days = days
        self._erase_rounds = erase_rounds

    async def prune(self) -> None:
        if self._days is None:
            return
        if await self._store.read(incident_records.latest, 1):
            log.warning("retention_waits", problem="An incident is under way, and may need old rounds.")
            return
        now = time.time()
        before = now - self._days * 86_400
        count = await self._prune_rounds(before, now)
        number: int | None = 0
        while number is not None:
            number = await self._store.write(retention.remove_reads, before, number, _BATCH)
        while await self._store.write(retention.remove_recalls, before, _BATCH):
            pass
        await self._store.write(retention.remove_usage, before, now)
        if count:
            await self._store.wipe_log()
            log.info("pruned", rounds=count)

    async def _prune_rounds(self, before: float, now: float) -> int:
        after, count = (0.0, ""), 0
        while page := await self._store.scan(retention.spent_rounds, before, now, after, _BATCH):
            after, count = page[-1], count + len(page)
            await self._erase_rounds(
                await self._store.write(_remove, [name for _, name in page], before, now, self._journal)
            )
        return count


def _remove(connection: Connection, ids: list[str], before: float, now: float, journal: Journal) -> list[str]:
    _gone, approved = retention.remove_rounds(connection, ids, before, now, journal.pruning)
    return approved
