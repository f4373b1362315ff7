"""Serves the files in static/. They hold no data, and run no script but their own."""

import re
from pathlib import Path
from urllib.parse import urlsplit

from fastapi import APIRouter, Request, Response
from fastapi.staticfiles import StaticFiles
from xstatic.pkg import leaflet

from plumewatch.runtime.access import Permission, needs

# static/js/main.js lists the same paths.
_PATHS = (
    "/",
    "/alarms/{alarm_id}",
    "/cameras",
    "/cameras/{name}/{view}",
    "/silences",
    "/exclusions",
    "/history",
    "/drone",
    "/system",
)


def console_pages(tile_url: str) -> APIRouter:
    router = APIRouter()
    own = StaticFiles(directory=Path(__file__).with_name("static"))
    leaflets = StaticFiles(directory=leaflet.BASE_DIR)
    headers = {"Content-Security-Policy": _policy(tile_url), "Referrer-Policy": "strict-origin"}

    async def serve(files: StaticFiles, path: str, request: Request) -> Response:
        response = await files.get_response(path, request.scope)
        response.headers.update(headers)
        return response

    @needs(Permission.READ)
    async def console(request: Request) -> Response:
        return await serve(own, "index.html", request)

    for path in _PATHS:
        router.get(path)(console)

    @router.get("/sign-in")
    @needs(Permission.PUBLIC)
    async def sign_in_page(request: Request) -> Response:
        return await serve(own, "sign-in.html", request)

    @router.get("/static/{path:path}")
    @needs(Permission.PUBLIC)
    async def own_file(path: str, request: Request) -> Response:
        return await serve(own, path, request)

    @router.get("/leaflet/{path:path}")
    @needs(Permission.PUBLIC)
    async def leaflet_file(path: str, request: Request) -> Response:
        return await serve(leaflets, path, request)

    return router


def _policy(tile_url: str) -> str:
    url = urlsplit(tile_url)
    # Leaflet spreads its requests over the subdomains that {s} stands for.
    host = re.sub(r"^[^.]*\{s\}[^.]*", "*", url.netloc)
    tiles = f" {url.scheme}://{host}" if host else ""
    return (
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; "
        f"img-src 'self' data: blob:{tiles}; "
        "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    )
