"""Errors become gRPC statuses here, and back."""

import functools
from collections.abc import Awaitable, Callable, Coroutine
from typing import Any, TypeVar

import grpc
import structlog
from grpc import StatusCode

from venire import errors
from venire.telemetry import metrics
from venire.telemetry.logs import trace_of

Context = grpc.aio.ServicerContext[Any, Any]
S = TypeVar("S")
In = TypeVar("In")
Out = TypeVar("Out")

_MAX_DETAIL_CHARS = 800  # a status travels in a header, which peers cap at 8 KB once it is escaped
_CODES: dict[type[errors.VenireError], StatusCode] = {
    errors.BadCertificateError: StatusCode.DATA_LOSS,
    errors.AttestationError: StatusCode.INVALID_ARGUMENT,
    errors.BadInputError: StatusCode.INVALID_ARGUMENT,
    errors.UnauthenticatedError: StatusCode.UNAUTHENTICATED,
    errors.DeniedError: StatusCode.PERMISSION_DENIED,
    errors.NotFoundError: StatusCode.NOT_FOUND,
    errors.ConflictError: StatusCode.ALREADY_EXISTS,
    errors.RefusedError: StatusCode.FAILED_PRECONDITION,
    errors.OverloadedError: StatusCode.RESOURCE_EXHAUSTED,
    errors.UnavailableError: StatusCode.UNAVAILABLE,
}


class _PassedOnError(errors.OverloadedError):
    """The coordinator's refusal, which the coordinator has counted."""


_ERRORS = {code: kind for kind, code in _CODES.items()} | {StatusCode.RESOURCE_EXHAUSTED: _PassedOnError}

log = structlog.get_logger()


def rpc(
    handler: Callable[[S, In, Context], Awaitable[Out]],
) -> Callable[[S, In, Context], Coroutine[Any, Any, Out]]:
    """Ends the call with the status that fits whatever the handler raises, and counts it."""

    @functools.wraps(handler)
    async def guarded(self: S, request: In, context: Context) -> Out:
        try:
            response = await handler(self, request, context)
        except Exception as error:
            code, detail = _status_of(error, handler.__name__)
        else:
            metrics.by_next_scrape(metrics.calls(handler.__name__, "OK").inc)
            return response
        return await context.abort(code, detail)

    return guarded


def before_rpc(
    step: Callable[[S, str, Context], Awaitable[Out]],
) -> Callable[[S, str, Context], Coroutine[Any, Any, Out]]:
    """As `rpc`, for a step that comes before the handler of the named method. Only a failure is counted."""

    @functools.wraps(step)
    async def guarded(self: S, method: str, context: Context) -> Out:
        try:
            return await step(self, method, context)
        except Exception as error:
            code, detail = _status_of(error, method)
        return await context.abort(code, detail)

    return guarded


def code_of(error: errors.VenireError) -> StatusCode:
    return next((_CODES[kind] for kind in type(error).__mro__ if kind in _CODES), StatusCode.INTERNAL)


def error_named(status: str, detail: str) -> errors.VenireError:
    """For a refusal of one item of several, which travels in the response."""
    return _ERRORS.get(StatusCode.__members__.get(status, StatusCode.INTERNAL), errors.VenireError)(detail)


def _status_of(error: Exception, method: str) -> tuple[StatusCode, str]:
    """Also counts the failure."""
    if isinstance(error, errors.VenireError):
        code = code_of(error)
        detail = str(error)[:_MAX_DETAIL_CHARS]
    else:
        log.error("call_failed", call=method, **trace_of(error))
        code, detail = StatusCode.INTERNAL, f"{type(error).__name__} in {method}. See the log."
    metrics.calls(method, code.name).inc()
    if code == StatusCode.RESOURCE_EXHAUSTED and not isinstance(error, _PassedOnError):
        (metrics.over_budget if detail.startswith("Budget spent") else metrics.over_capacity).inc()
    return code, detail


def error_of(failure: grpc.aio.AioRpcError, address: str) -> errors.VenireError:
    """What a failed call to the coordinator means."""
    code, detail = failure.code(), failure.details() or ""
    if code in (StatusCode.UNAVAILABLE, StatusCode.CANCELLED, StatusCode.DEADLINE_EXCEEDED):
        return errors.UnavailableError(
            f"The coordinator at {address} is not available. If it has stopped, start it. ({detail})"
        )
    if code == StatusCode.UNIMPLEMENTED:
        return errors.RefusedError(f"The coordinator at {address} is too old for this call. Upgrade it.")
    return _ERRORS.get(code, errors.VenireError)(detail)
