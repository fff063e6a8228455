"""The threads on which a plain agent answers. A call that hangs is reported, and its turn is given away."""

import logging
import queue
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any, TypeVar

T = TypeVar("T")

_THREADS_FOR_EACH_TURN = 5  # Python cannot stop a thread, so those that hang add up
_WATCH_S = 0.1
_REPLY_S = 0.5  # for an abstention to reach the sidecar before the deadline

log = logging.getLogger("venire_client")


@dataclass(eq=False)
class _Job:
    work: Callable[[], Any]
    round_id: str
    timeout_s: float
    give_up: Callable[[str], None] | None
    came_at: float = field(default_factory=time.monotonic)
    began_at: float = 0.0
    is_hung: bool = False
    future: Future[Any] = field(default_factory=Future)


class AnswerThreads:
    def __init__(self, turns: int) -> None:
        self._turns = turns
        # An agent that takes one query at a time may not be safe on two threads.
        self._most_threads = 1 if turns == 1 else turns * _THREADS_FOR_EACH_TURN
        self._lock = threading.Lock()
        self._calls: queue.SimpleQueue[None] = queue.SimpleQueue()  # each wakes one resting thread
        self._waiting: deque[_Job] = deque()
        self._running: dict[int, _Job] = {}  # by thread
        self._threads = self._resting = self._hung = 0
        self._stopped = threading.Event()

    def start(self) -> None:
        threading.Thread(target=self._watch, name="venire-watch", daemon=True).start()

    def submit(
        self, work: Callable[[], T], round_id: str, timeout_s: float, give_up: Callable[[str], None] | None
    ) -> Future[T]:
        """`give_up` is told why, if the work gets no thread in time."""
        job = _Job(work, round_id, timeout_s, give_up)
        with self._lock:
            self._waiting.append(job)
            self._staff()
        return job.future

    def stop(self) -> None:
        with self._lock:
            self._stopped.set()
            while self._waiting:
                self._waiting.pop().future.cancel()
            self._wake(self._resting)

    def _staff(self) -> None:
        wanted = min(len(self._running) + len(self._waiting), self._turns + self._hung, self._most_threads)
        while self._threads < wanted:
            self._threads += 1
            threading.Thread(target=self._work, name=f"venire-answer-{self._threads}", daemon=True).start()
        self._wake(len(self._waiting))

    def _wake(self, most: int) -> None:
        for _ in range(min(most, self._resting)):
            self._resting -= 1
            self._calls.put(None)

    def _work(self) -> None:
        while job := self._next():
            try:
                job.future.set_result(job.work())
            except BaseException as error:
                job.future.set_exception(error)
            with self._lock:
                del self._running[threading.get_ident()]
                self._hung -= job.is_hung

    def _next(self) -> _Job | None:
        while True:
            with self._lock:
                if self._stopped.is_set():
                    return None
                while self._waiting and len(self._running) - self._hung < self._turns:
                    if (job := self._waiting.popleft()).future.set_running_or_notify_cancel():
                        job.began_at = time.monotonic()
                        self._running[threading.get_ident()] = job
                        return job
                self._resting += 1
            self._calls.get()

    def _watch(self) -> None:
        while not self._stopped.wait(_WATCH_S):
            with self._lock:
                now = time.monotonic()
                newly_hung, starved, why = self._mark_hung(now), self._take_starved(now), self._why_busy()
                hung = self._hung
                self._staff()
            for thread, job in newly_hung.items():
                _report_hung(thread, job, hung)
            for job in starved:
                if job.give_up and not job.future.cancelled() and job.future.cancel():
                    log.error("The agent abstains in round %s. %s", job.round_id, why)
                    job.give_up(why)

    def _mark_hung(self, now: float) -> dict[int, _Job]:
        found = {
            thread: job
            for thread, job in self._running.items()
            if not job.is_hung and now - job.began_at > job.timeout_s
        }
        for job in found.values():
            job.is_hung = True
        self._hung += len(found)
        return found

    def _take_starved(self, now: float) -> list[_Job]:
        """A call that is only a little late may still end, and free its thread in time."""
        if len(self._running) < min(self._turns + self._hung, self._most_threads):
            return []
        hopeless = all(now - job.began_at > 2 * job.timeout_s for job in self._running.values())
        starved = [
            job
            for job in self._waiting
            if job.give_up
            and (hopeless or now - job.came_at > max(job.timeout_s - _REPLY_S, job.timeout_s / 2))
        ]
        for job in starved:
            self._waiting.remove(job)
        return starved

    def _why_busy(self) -> str:
        if self._hung >= self._most_threads:
            return (
                f"The agent has no thread left: {self._hung} of its calls have hung. Restart it, and put a "
                "timeout on what it waits for."
            )
        return (
            f"The agent had no free thread in time: {len(self._running)} of its calls have not returned. "
            "Put a timeout on what it waits for, or raise `max_concurrent`."
        )


def _report_hung(thread: int, job: _Job, hung: int) -> None:
    frame = sys._current_frames().get(thread)
    log.warning(
        "The agent's call for round %s has not returned after %.0f s, and %d are hung in all. It is at:\n%s",
        job.round_id,
        job.timeout_s,
        hung,
        "".join(traceback.format_stack(frame, limit=8)).rstrip() if frame else "its end",
    )
