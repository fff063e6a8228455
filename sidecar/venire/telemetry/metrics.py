"""The registry of this process's metrics, and those that both kinds of process have.

A label's values come from the code, the roster or the policy, and never from a request.
"""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector

from venire.telemetry import tracing

# From a judge that needs no model to the longest deadline.
_BUCKETS_S = (0.001, 0.005, 0.025, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 20, 30, 60, 120, 300, 900, 3600)

REGISTRY = CollectorRegistry()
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


@contextmanager
def stage(name: str, parent: tracing.Carried | None = None) -> Iterator[tracing.Span]:
    """Times a stage, and is its span. One that is refused or cancelled is not timed, as it would flatter."""
    began = time.perf_counter()
    with tracing.span(name, parent) as span:
        yield span
    stage_seconds(name).observe(time.perf_counter() - began)
