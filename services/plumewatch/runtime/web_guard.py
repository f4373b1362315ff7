"""What every HTTP request passes before its route: its origin, its permission, and the limits."""

import asyncio
from collections import deque
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from urllib.parse import quote, urlsplit
from weakref import WeakValueDictionary

from fastapi import Request, Response
from fastapi.responses import JSONResponse
from fastapi.routing import RouteContext
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from plumewatch.errors import InputError
from plumewatch.runtime import faults
from plumewatch.runtime.access import CALLER, STRANGER, Caller, Permission, needed_by
from plumewatch.runtime.access_gate import Gate, is_loopback, token_in
from plumewatch.runtime.access_sign_in import COOKIE, to_sign_in, with_cookie
from plumewatch.runtime.limits import (
    CALLS_AT_ONCE,
    PUSHES_AT_ONCE,
    UPLOADS,
    Room,
    Uploads,
    seconds_to_send,
)

STATUSES: dict[type[Exception], int] = {
    InputError: 400,
    faults.Unauthenticated: 401,
    faults.Forbidden: 403,
    faults.NotFound: 404,
    TimeoutError: 408,
    faults.TooLarge: 413,
    faults.Overloaded: 429,
    faults.Unavailable: 503,
}
# A camera wall asks for all of its pictures together.
_LIGHT_CALLS_AT_ONCE = 256
_DRAIN_S = 10
_HEADERS = {
    "cache-control": "private, no-cache",
    "x-content-type-options": "nosniff",
    "x-frame-options": "DENY",
}


class _Revoked(Exception):
    """A stream ends with its caller's credential."""


class WebGuard:
    def __init__(
        self, app: ASGIApp, routes: Sequence[RouteContext], gate: Gate, uploads: Uploads
    ) -> None:
        self._app, self._routes, self._gate, self._uploads = app, routes, gate, uploads
        self._rooms = {route.endpoint: _room_for(route) for route in routes}
        # Weak, because a caller may name any camera. A room lasts while a request holds it.
        self._camera_rooms = WeakValueDictionary[str, Room]()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return
        request, permission = Request(scope, receive), None
        with ExitStack() as held:
            try:
                _check_origin(request, self._gate.has_login)
                route = self._route(scope)
                permission = needed_by(route["endpoint"]) if route else Permission.PUBLIC
                caller = self._caller(request, permission)
                camera = route.get("path_params", {}).get("camera")
                caller.require(permission, camera)
                if permission is Permission.PUSH:
                    room = Room(
                        PUSHES_AT_ONCE, f"a camera may push {PUSHES_AT_ONCE} frames at once"
                    )
                    held.enter_context(self._camera_rooms.setdefault(camera, room).holding())
                if route:
                    held.enter_context(self._rooms[route["endpoint"]].holding())
                    receive = await self._read(request, permission, held)
            except ClientDisconnect:
                return
            except tuple(STATUSES) as error:
                held.close()
                await _refuse(request, _refusal(request, permission, error), send)
                return
            held.callback(CALLER.reset, CALLER.set(caller))
            with suppress(_Revoked):
                await self._app(scope, receive, self._sender(request, permission, send))

    def _route(self, scope: Scope) -> Scope:
        """Empty if there is none, in which case the app answers 404 or 405."""
        # HEAD falls back on GET's route.
        for method in (scope["method"], *["GET"] * (scope["method"] == "HEAD")):
            for route in self._routes:
                match, found = route.matches({**scope, "method": method})
                if match is Match.FULL:
                    return dict(found)
        return {}

    def _caller(self, request: Request, permission: Permission | None) -> Caller:
        token = token_in(request.headers.get("authorization", ""))
        try:
            return self._gate.identify(token or request.cookies.get(COOKIE, ""))
        except faults.Unavailable:
            if permission is Permission.PUBLIC:
                return STRANGER
            raise

    async def _read(
        self, request: Request, permission: Permission | None, held: ExitStack
    ) -> Receive:
        """Takes in the whole body, and returns what hands it on."""
        allowed = int(request.headers.get("content-length", 0))
        held.enter_context(self._uploads.holding(permission, allowed))
        pieces, size = deque[bytes](), 0
        async with asyncio.timeout(seconds_to_send(permission)):
            async for piece in request.stream():
                size += len(piece)
                if size > allowed:
                    held.enter_context(self._uploads.holding(permission, size, allowed))
                    allowed = size
                pieces.append(piece)

        async def receive() -> Message:
            if not pieces:
                return await request.receive()
            return {"type": "http.request", "body": pieces.popleft(), "more_body": bool(pieces)}

        return receive

    def _sender(self, request: Request, permission: Permission | None, send: Send) -> Send:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
                renewed = self._gate.renewed(request.cookies.get(COOKIE, ""))
                if renewed and permission is not Permission.PUBLIC:
                    carrier = with_cookie(Response(), request, renewed)
                    headers.append("set-cookie", carrier.headers["set-cookie"])
            elif message.get("more_body") and not self._caller(request, permission).may(permission):
                await send({"type": "http.response.body"})
                raise _Revoked
            await send(message)

        return send_guarded


def _room_for(route: RouteContext) -> Room:
    size = CALLS_AT_ONCE if needed_by(route.endpoint) in UPLOADS else _LIGHT_CALLS_AT_ONCE
    return Room(size, f"{route.path} takes {size} requests at once")


def _check_origin(request: Request, has_login: bool) -> None:
    """A page in the operator's browser can reach this server, under its own name or ours."""
    named, header = request.headers.get("host", "localhost"), request.headers.get
    hostname = ""
    with suppress(ValueError):
        hostname = urlsplit(f"//{named}").hostname or ""
    if not has_login and not is_loopback(hostname):
        raise faults.Forbidden("without credentials, this server answers only to localhost")
    if site := header("sec-fetch-site"):
        follows_link = request.method == "GET" and header("sec-fetch-dest") == "document"
        is_own = site in ("same-origin", "none") or follows_link
    else:
        is_own = header("origin", named).rpartition("//")[2] == named
    if not is_own:
        raise faults.Forbidden("cross-site requests are refused")


def _refusal(request: Request, permission: Permission | None, error: Exception) -> Response:
    path, query = quote(request.scope["path"]), request.scope["query_string"].decode("latin-1")
    wants_page = request.method == "GET" and "text/html" in request.headers.get("accept", "")
    if isinstance(error, faults.Unauthenticated) and wants_page:
        return to_sign_in(f"{path}?{query}" if query else path)
    response = refusal(error)
    if response.status_code == 401 and permission is Permission.PUSH:
        # Cameras wait to be asked. Elsewhere, this would open a browser's own password box.
        response.headers["www-authenticate"] = 'Basic realm="Plumewatch"'
    return response


def refusal(error: Exception) -> Response:
    # Its traceback would keep an upload in memory until the collector came by.
    error.__traceback__ = error.__context__ = None
    status = next(status for kind, status in STATUSES.items() if isinstance(error, kind))
    headers = {401: {"www-authenticate": "Bearer"}, 429: {"retry-after": "1"}}.get(status, {})
    cause = str(error) or "the request took too long to arrive"
    return JSONResponse({"detail": cause}, status, _HEADERS | headers)


async def _refuse(request: Request, response: Response, send: Send) -> None:
    """Answers at once, then drops the rest of the upload: closing on it would lose the answer."""
    start = {"status": response.status_code, "headers": response.raw_headers}
    await send({"type": "http.response.start", **start})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    if {"content-length", "transfer-encoding"} & set(request.headers):
        with suppress(TimeoutError):
            async with asyncio.timeout(_DRAIN_S):
                while (await request.receive()).get("more_body"):
                    pass
    await send({"type": "http.response.body"})
