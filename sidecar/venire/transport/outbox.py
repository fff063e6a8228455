"""Sending on a gRPC stream from many places, when it takes only one write at a time."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Generic, TypeVar

import grpc

M = TypeVar("M")


class Outbox(Generic[M]):
    """Messages wait by round id, so one that is withdrawn before its turn costs nothing."""

    def __init__(self, write: Callable[[M], Awaitable[None]]) -> None:
        self._waiting: dict[str, M] = {}
        self._loop = asyncio.get_running_loop()
        self._filled: asyncio.Future[None] = self._loop.create_future()
        self._task = asyncio.create_task(self._pump(write))

    def __len__(self) -> int:
        return len(self._waiting)

    def send(self, round_id: str, message: M) -> None:
        self._waiting[round_id] = message
        if not self._filled.done():
            self._filled.set_result(None)

    def withdraw(self, round_id: str) -> bool:
        return self._waiting.pop(round_id, None) is not None

    def close(self) -> None:
        self._task.cancel()

    async def _pump(self, write: Callable[[M], Awaitable[None]]) -> None:
        # Whoever reads the stream sees that it broke, and deals with it.
        with contextlib.suppress(grpc.RpcError, grpc.aio.BaseError, asyncio.InvalidStateError):
            while True:
                await self._filled
                while self._waiting:
                    await write(self._waiting.pop(next(iter(self._waiting))))
                self._filled = self._loop.create_future()
