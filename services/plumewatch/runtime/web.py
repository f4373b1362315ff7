"""HTTP serving: probes and metrics for every service, and its own routes under /api/v1."""

import ipaddress
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Annotated

from fastapi import FastAPI, Query, Request, Response
from fastapi.responses import JSONResponse
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from plumewatch.errors import InputError
from plumewatch.runtime.faults import NotFound, Overloaded, Unavailable
from plumewatch.runtime.health import Health
from plumewatch.runtime.metrics import REGISTRY
from plumewatch.runtime.service import Service

PageSize = Annotated[int, Query(ge=0, lt=2**31)]
_STATUSES = {InputError: 400, NotFound: 404, Overloaded: 429, Unavailable: 503}


def web_app(health: Health, services: Iterable[Service], host: str) -> FastAPI:
    # FastAPI's documentation pages load their scripts from another host.
    app = FastAPI(title="Plumewatch", docs_url=None, redoc_url=None)

    # These three run on the event loop, so busy routes cannot hold them up.
    @app.get("/healthz")
    async def alive() -> Response:
        return JSONResponse({"alive": True})

    @app.get("/readyz")
    async def ready() -> Response:
        problems = health.problems()
        return JSONResponse({"ready": not problems, "problems": problems}, 503 if problems else 200)

    @app.get("/metrics")
    async def metrics() -> Response:
        return Response(generate_latest(REGISTRY), media_type=CONTENT_TYPE_PLAIN_0_0_4)

    @app.middleware("http")
    async def keep_other_sites_out(
        request: Request, proceed: Callable[[Request], Awaitable[Response]]
    ) -> Response:
        """A page in the operator's browser can reach loopback, under its own name or ours."""
        named = request.headers.get("host", "")
        if is_loopback(host) and not is_loopback(request.url.hostname or ""):
            return JSONResponse({"detail": "this server answers only to localhost"}, 403)
        if request.headers.get("origin", named).rpartition("//")[2] != named:
            return JSONResponse({"detail": "cross-site requests are refused"}, 403)
        return await proceed(request)

    for kind, status in _STATUSES.items():
        app.add_exception_handler(kind, partial(_refusal, status))
    for service in services:
        app.include_router(service.routes, prefix="/api/v1")
        app.include_router(service.pages, include_in_schema=False)
    return app


def as_json(message: Message) -> Response:
    text = MessageToJson(
        message,
        indent=None,
        preserving_proto_field_name=True,
        always_print_fields_with_no_presence=True,
    )
    return Response(text, media_type="application/json")


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _refusal(status: int, _: Request, error: Exception) -> Response:
    return JSONResponse({"detail": str(error)}, status)
