"""gRPC serving: access, limits, status codes and metrics, the same for every method."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from threading import Semaphore
from typing import Any

import grpc
import structlog
from google.protobuf.message import DecodeError
from grpc_health.v1.health import SERVICE_NAME as HEALTH
from grpc_reflection.v1alpha.reflection import SERVICE_NAME as REFLECTION

from plumewatch.errors import InputError
from plumewatch.inference.caller import CallerLeft, on_behalf_of
from plumewatch.runtime import faults
from plumewatch.runtime.access import CALLER, Permission, needed_by
from plumewatch.runtime.access_gate import Gate, token_in
from plumewatch.runtime.limits import UPLOADS, Room, Uploads, seconds_to_send
from plumewatch.runtime.metrics import counter, start_at_zero, timer

_BUILT_IN = {HEALTH: Permission.PUBLIC, REFLECTION: Permission.KNOWN}
_ARRIVING_AT_ONCE, _TURN_S = 4, 30
_CODES: dict[type[Exception], grpc.StatusCode] = {
    InputError: grpc.StatusCode.INVALID_ARGUMENT,
    DecodeError: grpc.StatusCode.INVALID_ARGUMENT,
    faults.Unauthenticated: grpc.StatusCode.UNAUTHENTICATED,
    faults.Forbidden: grpc.StatusCode.PERMISSION_DENIED,
    faults.NotFound: grpc.StatusCode.NOT_FOUND,
    faults.TooLarge: grpc.StatusCode.RESOURCE_EXHAUSTED,
    faults.Overloaded: grpc.StatusCode.RESOURCE_EXHAUSTED,
    faults.Unavailable: grpc.StatusCode.UNAVAILABLE,
    CallerLeft: grpc.StatusCode.CANCELLED,
}
log = structlog.get_logger(__name__)
_CALLS = counter("rpcs", "gRPC calls, by status code.", "method", "code")
_SECONDS = timer("rpc_seconds", "Time to answer a gRPC call.", "method")


class Guard(grpc.ServerInterceptor):
    def __init__(self, limits: Mapping[str, int], gate: Gate, uploads: Uploads) -> None:
        """`limits` gives the calls at once of each method, by its path. No other is served."""
        self._gate, self._uploads = gate, uploads
        self._rooms = {
            path: Room(limit, f"{_method(path)} takes {limit} calls at once")
            for path, limit in limits.items()
        }
        self._lanes = defaultdict[object, Semaphore](lambda: Semaphore(_ARRIVING_AT_ONCE))
        self._arriving: dict[grpc.ServicerContext, float] = {}
        codes = ("OK", "INTERNAL", "UNAVAILABLE", "RESOURCE_EXHAUSTED")
        start_at_zero(_CALLS, [_method(path) for path in limits], codes)

    def intercept_service(
        self, continuation: Callable[..., Any], details: grpc.HandlerCallDetails
    ) -> Any:
        handler, path = continuation(details), details.method
        if path not in self._rooms or handler is None:
            return None
        serve = handler.unary_unary or handler.unary_stream or handler.stream_stream
        permission = _BUILT_IN.get(path.split("/")[1]) or needed_by(serve)
        lane = self._lanes[path if permission in UPLOADS else permission]
        token = token_in(str(dict(details.invocation_metadata).get("authorization", "")))
        token = "" if permission is Permission.PUBLIC else token

        # Taking the request as a stream lets a refusal come before the upload is read.
        def answer(uploads: Iterator[bytes], context: grpc.ServicerContext) -> Iterator[Any]:
            with _reported(_method(path), context), ExitStack() as held:
                CALLER.set(caller := self._gate.identify(token))
                caller.require(permission)
                held.enter_context(self._rooms[path].holding())
                if handler.request_streaming:
                    request: Any = map(handler.request_deserializer, uploads)
                else:
                    with self._turn(lane, context, seconds_to_send(permission)):
                        if (upload := next(uploads, None)) is None:
                            raise CallerLeft
                        held.enter_context(self._uploads.holding(permission, len(upload)))
                        request = handler.request_deserializer(upload)
                        del upload
                    caller.require(permission, getattr(request, "camera", None))
                if handler.response_streaming:
                    for reply in serve(request, context):
                        # A stream ends with its caller's credential.
                        self._gate.identify(token).require(permission)
                        yield reply
                    return
                with on_behalf_of(context):
                    reply = serve(request, context)
            yield reply

        return grpc.stream_stream_rpc_method_handler(answer, None, handler.response_serializer)

    def cancel_stalled(self) -> None:
        for context, deadline_s in list(self._arriving.items()):
            if time.monotonic() > deadline_s:
                context.cancel()

    @contextmanager
    def _turn(
        self, lane: Semaphore, context: grpc.ServicerContext, seconds: float
    ) -> Iterator[None]:
        """gRPC tells a request's size only once it is all in memory, so few may arrive together."""
        if not lane.acquire(timeout=min(_TURN_S, context.time_remaining())):
            raise faults.Overloaded("other requests are still arriving; try again")
        self._arriving[context] = time.monotonic() + seconds
        try:
            yield
        finally:
            del self._arriving[context]
            lane.release()


def _method(path: str) -> str:
    return path.rpartition("/")[2]


@contextmanager
def _reported(method: str, context: grpc.ServicerContext) -> Iterator[None]:
    started, code, cause = time.monotonic(), grpc.StatusCode.OK, ""
    try:
        yield
    except Exception as error:
        code, cause = _status(error, context)
    finally:
        _CALLS.labels(method, code.name).inc()
        _SECONDS.labels(method).observe(time.monotonic() - started)
    if code is not grpc.StatusCode.OK:
        context.abort(code, cause)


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
