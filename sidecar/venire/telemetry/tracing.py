"""Spans for the rest of the code. Until `exporting` turns them on they do nothing, and import nothing."""

import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import TYPE_CHECKING, Any, NamedTuple

import structlog

from venire.attest.roster import Principal
from venire_client.v1.round_pb2 import TraceContext

if TYPE_CHECKING:
    from venire.telemetry.otel import Tracer

log = structlog.get_logger()


class Headers(NamedTuple):
    traceparent: str
    tracestate: str


Carried = TraceContext | Headers


class Span:
    """One that records nothing."""

    def note(self, **attributes: str | int | bool | None) -> None:
        """Only ids, counts and words of our own."""

    def fail(self, kind: str) -> None:
        pass

    def end(self) -> None:
        pass

    def carried(self) -> TraceContext | None:
        """What another process needs in order to continue under this span."""
        return None


_NONE = Span()
_NO_SPAN = nullcontext(_NONE)
_tracer: "Tracer | None" = None


def is_on() -> bool:
    return _tracer is not None


def span(name: str, parent: Carried | None = None) -> AbstractContextManager[Span]:
    """The current span for a block. Given a `parent`, it serves a call from another process."""
    return _tracer.span(name, parent) if _tracer else _NO_SPAN


def calling(name: str) -> Span:
    """For a call to another process. It is not made current, and whoever begins it ends it."""
    return _tracer.calling(name) if _tracer else _NONE


def carried() -> TraceContext | None:
    return _tracer.current().carried() if _tracer else None


def note(**attributes: str | int | bool | None) -> None:
    if _tracer:
        _tracer.current().note(**attributes)


def parent_of(call: Any) -> Headers | None:
    """From the metadata of a gRPC call."""
    if _tracer is None:
        return None
    found = dict(call.invocation_metadata() or ())
    return Headers(found.get("traceparent", ""), found.get("tracestate", ""))


@contextmanager
def exporting(me: Principal) -> Iterator[None]:
    """Traces are on within the block, if the environment asks for them. A failure leaves them off."""
    global _tracer
    _tracer = _start(me) if _is_wanted() else None
    try:
        yield
    finally:
        ending, _tracer = _tracer, None
        if ending:
            ending.close()


def _is_wanted() -> bool:
    disabled, exporter, *endpoints = (
        os.environ.get(f"OTEL_{name}", "").strip().lower()
        for name in (
            "SDK_DISABLED",
            "TRACES_EXPORTER",
            "EXPORTER_OTLP_ENDPOINT",
            "EXPORTER_OTLP_TRACES_ENDPOINT",
        )
    )
    return disabled != "true" and exporter != "none" and any((exporter, *endpoints))


def _start(me: Principal) -> "Tracer | None":
    """These variables are often set for a whole namespace, so they must never keep a sidecar down."""
    try:
        from venire.telemetry.otel import Tracer

        return Tracer(me)
    except ImportError as error:
        problem = f"{error.name} is missing. Install Venire with its `otel` extra."
    except (ValueError, OSError) as error:
        problem = f"{error} Check the OTEL_* variables."
    log.error("tracing_off", problem=problem)
    return None
