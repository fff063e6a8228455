"""The registry of this process's metrics, and those that both kinds of process have.

A label's values come from the code, the roster or the policy, and never from a request.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from functools import cache
from types import TracebackType
from typing import Any, TypeVarTuple

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, ProcessCollector
from prometheus_client.registry import Collector

from venire.telemetry import tracing

# From a judge that needs no model to the longest deadline.
_BUCKETS_S = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300, 900, 3600)
_BATCH = 256

Arguments = TypeVarTuple("Arguments")


class _Backlog(Collector):
    """Updates that wait for a scrape. Made together, they cost a fraction of what each would alone."""

    def __init__(self) -> None:
        self._updates: deque[tuple[Callable[..., None], tuple[Any, ...]]] = deque()
        self._applying = threading.Lock()

    def add(self, update: Callable[[*Arguments], None], *arguments: *Arguments) -> None:
        self._updates.append((update, arguments))
        if len(self._updates) >= _BATCH:
            self.collect()

    def collect(self) -> Iterable[Metric]:
        with self._applying:  # a scrape's thread and the event loop may both come here
            while self._updates:
                update, arguments = self._updates.popleft()
                update(*arguments)
        return ()


_backlog = _Backlog()
by_next_scrape = _backlog.add

REGISTRY = CollectorRegistry()
REGISTRY.register(_backlog)  # first, as a scrape reads them in this order
ProcessCollector(registry=REGISTRY)

_CALLS = Counter("venire_calls", "gRPC calls that ended, by status.", ["method", "code"], registry=REGISTRY)
_REFUSALS = Counter(
    "venire_overload_refusals", "Work that this process turned away.", ["limit"], registry=REGISTRY
)
_STAGES = Histogram(
    "venire_stage_seconds", "Time in each stage of a round.", ["stage"], buckets=_BUCKETS_S, registry=REGISTRY
)

# A series that is born at 1 shows no increase, so these start at 0.
over_capacity, over_budget = _REFUSALS.labels("capacity"), _REFUSALS.labels("budget")


@cache
def calls(method: str, code: str) -> Counter:
    return _CALLS.labels(method, code)


@cache
def stage_seconds(name: str) -> Histogram:
    return _STAGES.labels(name)


def stage(name: str, parent: tracing.Carried | None = None) -> AbstractContextManager[tracing.Span]:
    """Times a stage, and is its span. One that is refused or cancelled is not timed, as it would flatter."""
    return _Stage(name, tracing.span(name, parent))


class _Stage:
    __slots__ = ("_began", "_name", "_span")

    def __init__(self, name: str, span: AbstractContextManager[tracing.Span]) -> None:
        self._name, self._span, self._began = name, span, time.perf_counter()

    def __enter__(self) -> tracing.Span:
        return self._span.__enter__()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self._span.__exit__(kind, error, trace)
        if kind is None:
            by_next_scrape(_observe, self._name, time.perf_counter() - self._began)


def _observe(stage_name: str, took_s: float) -> None:
    stage_seconds(stage_name).observe(took_s)
