"""HTTP serving: probes and metrics for every service, its routes under /api/v1, and its pages."""

import json
from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.routing import iter_route_contexts
from google.protobuf.json_format import MessageToJson
from google.protobuf.message import Message
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.types import Message as AsgiMessage

from plumewatch.runtime.access import Permission, current_caller, needs
from plumewatch.runtime.access_gate import Gate
from plumewatch.runtime.access_sign_in import sign_in_routes
from plumewatch.runtime.health import Health
from plumewatch.runtime.limits import Uploads
from plumewatch.runtime.metrics import REGISTRY, counter, start_at_zero
from plumewatch.runtime.service import Service
from plumewatch.runtime.web_guard import STATUSES, WebGuard, refusal

PageSize = Annotated[int, Query(ge=0, lt=2**31)]
_PROBES = ("/healthz", "/readyz", "/metrics")
_REQUESTS = counter("http_requests", "HTTP requests, by status code.", "code")
start_at_zero(_REQUESTS, ("200", "500", "503"))


def web_app(health: Health, services: Sequence[Service], gate: Gate, uploads: Uploads) -> FastAPI:
    # FastAPI's documentation pages load their scripts from another host, and its redirects
    # name the wrong scheme behind a proxy that ends TLS.
    app = FastAPI(title="Plumewatch", openapi_url=None, redirect_slashes=False)
    _add_probes(app, health)
    for service in services:
        app.include_router(service.routes, prefix="/api/v1")

    @app.get("/openapi.json", include_in_schema=False)
    @needs(Permission.KNOWN)
    def describe() -> Response:
        schemes = {"key": {"type": "http", "scheme": "bearer"}}
        described: dict[str, Any] = {**app.openapi(), "security": [{"key": []}, {}]}
        described.setdefault("components", {})["securitySchemes"] = schemes
        return JSONResponse(described)

    for pages in (service.pages for service in services if service.pages.routes):
        app.include_router(sign_in_routes(gate), include_in_schema=False)
        app.include_router(pages, include_in_schema=False)
    for kind in STATUSES.keys() - {TimeoutError}:
        app.add_exception_handler(kind, _refused)
    app.exception_handler(RequestValidationError)(_invalid)
    app.add_middleware(WebGuard, list(iter_route_contexts(app.routes)), gate, uploads)
    app.add_middleware(lambda inner: partial(_count, inner))
    return app


def _add_probes(app: FastAPI, health: Health) -> None:
    """These run on the event loop, so busy routes cannot hold them up."""

    @app.get("/healthz", include_in_schema=False)
    @needs(Permission.PUBLIC)
    async def alive() -> Response:
        return JSONResponse({"alive": True})

    @app.get("/readyz", include_in_schema=False)
    @needs(Permission.PUBLIC)
    async def ready(request: Request) -> Response:
        problems = health.problems(request.query_params.getlist("only"))
        if not current_caller().may(Permission.READ):
            # A cause may name servers, buckets and paths.
            problems = dict.fromkeys(problems, "failing")
        return JSONResponse({"ready": not problems, "problems": problems}, 503 if problems else 200)

    @app.get("/metrics", include_in_schema=False)
    @needs(Permission.PUBLIC)
    async def metrics(request: Request) -> Response:
        # Prometheus asks each replica directly. A request through a proxy comes from outside.
        if {"x-forwarded-for", "forwarded"} & set(request.headers):
            current_caller().require(Permission.READ)
        return Response(generate_latest(REGISTRY), media_type=CONTENT_TYPE_PLAIN_0_0_4)


async def _refused(_: Request, error: Exception) -> Response:
    return refusal(error)


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    """Unlike FastAPI's own reply, it does not repeat what was sent, which may hold a secret."""
    mistakes = [{part: each[part] for part in ("loc", "msg", "type")} for each in error.errors()]
    return Response(json.dumps({"detail": mistakes}), 422, media_type="application/json")


async def _count(app: ASGIApp, scope: Scope, receive: Receive, send: Send) -> None:
    async def send_counted(message: AsgiMessage) -> None:
        if message["type"] == "http.response.start" and scope["path"] not in _PROBES:
            _REQUESTS.labels(message["status"]).inc()
        await send(message)

    try:
        await app(scope, receive, send_counted)
    except Exception:
        _REQUESTS.labels(500).inc()
        raise


def as_json(message: Message) -> Response:
    text = MessageToJson(
        message,
        indent=None,
        preserving_proto_field_name=True,
        always_print_fields_with_no_presence=True,
    )
    return Response(text, media_type="application/json")
