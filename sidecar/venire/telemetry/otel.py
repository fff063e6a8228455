"""Spans by the OpenTelemetry SDK, which reads the standard OTEL_* variables. It needs the `otel` extra."""

import asyncio
import logging
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version

import structlog
from opentelemetry import trace
from opentelemetry.context import Context
from opentelemetry.sdk.resources import OTELResourceDetector, Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, ConsoleSpanExporter, SpanExporter
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from venire.attest.roster import Principal, Role
from venire.telemetry.tracing import Carried, Span
from venire_client.v1.round_pb2 import TraceContext

_MAX_STATE_CHARS = 512
_FLUSH_S = 3.0  # at the end; a collector that is down must not use up a pod's grace period
_W3C = TraceContextTextMapPropagator()

log = structlog.get_logger()


class _Span(Span):
    def __init__(self, span: trace.Span) -> None:
        self._span = span

    def note(self, **attributes: str | int | bool | None) -> None:
        self._span.set_attributes({f"venire.{k}": _plain(v) for k, v in attributes.items() if v is not None})

    def fail(self, kind: str) -> None:
        self._span.set_attribute("error.type", str(kind))
        self._span.set_status(trace.StatusCode.ERROR)

    def end(self) -> None:
        self._span.end()

    def carried(self) -> TraceContext | None:
        headers: dict[str, str] = {}
        _W3C.inject(headers, trace.set_span_in_context(self._span))
        return TraceContext(**headers) if headers else None


class Tracer:
    def __init__(self, me: Principal) -> None:
        sdk_log = logging.getLogger("opentelemetry")
        sdk_log.handlers, sdk_log.propagate = [_AsJson()], False
        exporters = _exporters()
        self._provider = TracerProvider(resource=_resource(me), shutdown_on_exit=False)
        for exporter in exporters:
            self._provider.add_span_processor(BatchSpanProcessor(exporter))
        self._tracer = self._provider.get_tracer("venire", version("venire"))

    @contextmanager
    def span(self, name: str, parent: Carried | None) -> Iterator[Span]:
        # An error's message may quote a question, so only its type is recorded.
        with self._tracer.start_as_current_span(
            f"venire.{name}",
            None if parent is None else _context(parent),
            trace.SpanKind.INTERNAL if parent is None else trace.SpanKind.SERVER,
            record_exception=False,
            set_status_on_exception=False,
        ) as started:
            span = _Span(started)
            try:
                yield span
            except asyncio.CancelledError:
                span.note(cancelled=True)
                raise
            except Exception as error:
                span.fail(type(error).__name__)
                raise

    def calling(self, name: str) -> Span:
        return _Span(self._tracer.start_span(f"venire.{name}", kind=trace.SpanKind.CLIENT))

    def current(self) -> Span:
        return _Span(trace.get_current_span())

    def close(self) -> None:
        flushing = threading.Thread(target=self._provider.shutdown, daemon=True)
        flushing.start()
        flushing.join(_FLUSH_S)


class _AsJson(logging.Handler):
    """The SDK's warnings, in our log. Their arguments are left out if they may be a caller's header."""

    def emit(self, record: logging.LogRecord) -> None:
        exporting = record.name.startswith("opentelemetry.exporter")
        log.warning("tracing_problem", problem=record.getMessage() if exporting else str(record.msg))


def _plain(value: str | int | bool) -> str | int | bool:
    return str(value) if isinstance(value, str) else value  # the SDK does not know an enum for a string


def _context(parent: Carried) -> Context:
    state = parent.tracestate if len(parent.tracestate) <= _MAX_STATE_CHARS else ""
    return _W3C.extract({"traceparent": parent.traceparent, "tracestate": state}, Context())


def _resource(me: Principal) -> Resource:
    ours = {
        "service.name": "venire-coordinator" if me.role == Role.COORDINATOR else "venire-sidecar",
        "service.version": version("venire"),
        "venire.deployment": me.deployment,
        "venire.id": me.id,
    }
    return Resource.create(ours).merge(OTELResourceDetector().detect())


def _exporters() -> list[SpanExporter]:
    names = {name.strip().lower() for name in (os.environ.get("OTEL_TRACES_EXPORTER") or "otlp").split(",")}
    if unknown := names - {"otlp", "console"}:
        raise ValueError(f"OTEL_TRACES_EXPORTER may be otlp, console or none, and not {min(unknown)!r}.")
    return [_otlp() if name == "otlp" else ConsoleSpanExporter() for name in names]


def _otlp() -> SpanExporter:
    named = (os.environ.get(f"OTEL_EXPORTER_OTLP_{name}") for name in ("TRACES_PROTOCOL", "PROTOCOL"))
    protocol = next(filter(None, named), "grpc").strip().lower()
    if protocol == "grpc":
        from opentelemetry.exporter.otlp.proto.grpc import trace_exporter as over_grpc

        return over_grpc.OTLPSpanExporter()
    if protocol == "http/protobuf":
        from opentelemetry.exporter.otlp.proto.http import trace_exporter as over_http

        return over_http.OTLPSpanExporter()
    raise ValueError(f"The OTLP protocol may be grpc or http/protobuf, and not {protocol!r}.")
