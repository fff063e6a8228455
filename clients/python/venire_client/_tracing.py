"""Joins rounds to the program's own OpenTelemetry traces. It is used only if the program has imported it."""

import contextlib
import sys
from collections.abc import Iterator
from typing import Any

from venire_client.v1.round_pb2 import TraceContext


def trace_headers() -> tuple[tuple[str, str], ...]:
    """The current span, as gRPC metadata. Baggage is not sent, as every member would see it."""
    headers: dict[str, str] = {}
    if _api():
        _w3c().inject(headers)
    return tuple(headers.items())


def answering_span(parent: TraceContext, round_id: str) -> contextlib.AbstractContextManager[None]:
    """Whatever spans the agent makes while it answers become part of the round's trace."""
    trace = parent.traceparent and _api()
    return _span(trace, parent, round_id) if trace else contextlib.nullcontext()


@contextlib.contextmanager
def _span(trace: Any, parent: TraceContext, round_id: str) -> Iterator[None]:
    context = _w3c().extract({"traceparent": parent.traceparent, "tracestate": parent.tracestate})
    # An error's message may quote the question, so only its type is recorded.
    with trace.get_tracer("venire_client").start_as_current_span(
        "venire.answer",
        context,
        trace.SpanKind.SERVER,
        {"venire.round_id": round_id},
        record_exception=False,
        set_status_on_exception=False,
    ) as span:
        try:
            yield
        except Exception as error:
            span.set_attribute("error.type", type(error).__name__)
            span.set_status(trace.StatusCode.ERROR)
            raise


def _api() -> Any:
    trace = sys.modules.get("opentelemetry.trace")
    return trace if hasattr(trace, "get_tracer") else None  # another thread may be half way through it


def _w3c() -> Any:
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    return TraceContextTextMapPropagator()
