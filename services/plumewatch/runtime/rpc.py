"""gRPC serving: limits, status codes and metrics, the same for every method."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from threading import BoundedSemaphore
from typing import Any

import grpc
import structlog
from google.protobuf.message import DecodeError

from plumewatch.errors import InputError
from plumewatch.inference.caller import CallerLeft, on_behalf_of
from plumewatch.runtime.faults import NotFound, Overloaded, Unavailable
from plumewatch.runtime.metrics import counter, timer

MAX_REQUEST_BYTES = 64 * 2**20
CALLS_AT_ONCE = 32
"""For each method that sets no limit of its own."""

_CODES: dict[type[Exception], grpc.StatusCode] = {
    InputError: grpc.StatusCode.INVALID_ARGUMENT,
    DecodeError: grpc.StatusCode.INVALID_ARGUMENT,
    NotFound: grpc.StatusCode.NOT_FOUND,
    Overloaded: grpc.StatusCode.RESOURCE_EXHAUSTED,
    Unavailable: grpc.StatusCode.UNAVAILABLE,
    CallerLeft: grpc.StatusCode.CANCELLED,
}
log = structlog.get_logger(__name__)
_CALLS = counter("rpcs", "gRPC calls, by status code.", "method", "code")
_SECONDS = timer("rpc_seconds", "Time to answer a gRPC call.", "method")


class Guard(grpc.ServerInterceptor):
    def __init__(self, limits: Mapping[str, int]) -> None:
        """`limits` gives the calls at once of each method to guard, by its path."""
        self._limits = limits
        self._slots = {path: BoundedSemaphore(limit) for path, limit in limits.items()}

    def intercept_service(
        self, continuation: Callable[..., Any], details: grpc.HandlerCallDetails
    ) -> Any:
        handler, path = continuation(details), details.method
        if path not in self._slots:
            return handler

        # Taking the request as a stream lets a refusal come before the upload is read.
        def answer(uploads: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[Any]:
            with self._call(path, context):
                upload = next(uploads, None)
                if upload is None:
                    raise CallerLeft
                request = handler.request_deserializer(upload)
                del upload
                if handler.response_streaming:
                    yield from handler.unary_stream(request, context)
                    return
                with on_behalf_of(context):
                    reply = handler.unary_unary(request, context)
            yield reply

        return grpc.stream_stream_rpc_method_handler(answer, None, handler.response_serializer)

    @contextmanager
    def _call(self, path: str, context: grpc.ServicerContext) -> Iterator[None]:
        method, started = path.rpartition("/")[2], time.monotonic()
        admitted, code = self._slots[path].acquire(blocking=False), grpc.StatusCode.OK
        try:
            if not admitted:
                raise Overloaded(f"{method} takes {self._limits[path]} calls at once; try again")
            yield
        except Exception as error:
            code, cause = _status(error, context)
            context.abort(code, cause)
        finally:
            if admitted:
                self._slots[path].release()
            _CALLS.labels(method, code.name).inc()
            _SECONDS.labels(method).observe(time.monotonic() - started)


def _status(error: Exception, context: grpc.ServicerContext) -> tuple[grpc.StatusCode, str]:
    if context.time_remaining() <= 0:
        return grpc.StatusCode.DEADLINE_EXCEEDED, "the deadline passed"
    if not context.is_active():
        return grpc.StatusCode.CANCELLED, "the caller left"
    for kind, code in _CODES.items():
        if isinstance(error, kind):
            return code, str(error)[:500]
    log.exception("call failed")
    return grpc.StatusCode.INTERNAL, "an internal error: see the service's log"


def page_size(asked: int) -> int:
    if asked < 0:
        raise InputError("page_size cannot be negative")
    return min(asked or 100, 1000)


def page_start(token: str) -> int | None:
    if token and not (token.isascii() and token.isdigit() and len(token) < 18):
        raise InputError("page_token is not one that this service gave")
    return int(token) if token else None
