"""Signing in to the console, and out. The console draws the form."""

import re
from typing import Annotated
from urllib.parse import urlencode

import anyio
import structlog
from cachetools import TTLCache
from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from plumewatch.runtime.access import Permission, needs
from plumewatch.runtime.access_file import digest, plain
from plumewatch.runtime.access_gate import IDLE_S, Gate
from plumewatch.runtime.metrics import counter, start_at_zero

COOKIE = "plumewatch"
log = structlog.get_logger(__name__)
_SIGN_INS = counter("sign_ins", "Attempts to sign in to the console.", "outcome")
start_at_zero(_SIGN_INS, ("accepted", "wrong", "wait"))


class Guesses:
    """Limits wrong passwords until `PAUSE_S` has passed without one.

    The tightest limit is on one name from one address, so a stranger's guesses do not lock
    the duty operator out.
    """

    PAUSE_S = 300

    def __init__(self) -> None:
        self.counts: TTLCache[tuple[str, str], int] = TTLCache(100_000, self.PAUSE_S)

    def take(self, name: str, address: str) -> bool:
        """Counts before the password is checked, so that guesses sent together count too."""
        limits = self._limits(name, address)
        if any(self.counts.get(key, 0) >= limit for key, limit in limits.items()):
            return False
        self.counts.update({key: self.counts.get(key, 0) + 1 for key in limits})
        return True

    def forgive(self, name: str, address: str) -> None:
        for key in self._limits(name, address):
            self.counts[key] = max(0, self.counts.get(key, 0) - 1)

    def _limits(self, name: str, address: str) -> dict[tuple[str, str], int]:
        who = digest(plain(name))
        return {(who, address): 5, (who, "anywhere"): 50, ("anyone", address): 100}


def sign_in_routes(gate: Gate) -> APIRouter:
    router, guesses, hashing = APIRouter(), Guesses(), anyio.CapacityLimiter(1)

    @router.post("/sign-in")
    @needs(Permission.PUBLIC)
    async def sign_in(
        request: Request,
        name: Annotated[str, Form()] = "",
        password: Annotated[str, Form()] = "",
        page: Annotated[str, Form(alias="next")] = "/",
    ) -> Response:
        # A browser takes //host and /\host for another site.
        page = page if re.fullmatch(r"/(?![/\\])[!-~]*", page) else "/"
        address = request.client.host if request.client else ""
        if not guesses.take(name, address):
            _SIGN_INS.labels("wait").inc()
            return to_sign_in(page, problem="wait")
        cookie = await anyio.to_thread.run_sync(gate.sign_in, name, password, limiter=hashing)
        if not cookie:
            _SIGN_INS.labels("wrong").inc()
            # Not the name: people type their password there by mistake.
            log.warning("sign-in refused", address=address)
            return to_sign_in(page, problem="wrong")
        guesses.forgive(name, address)
        _SIGN_INS.labels("accepted").inc()
        log.info("signed in", user=plain(name), address=address)
        return with_cookie(RedirectResponse(page, 303), request, cookie)

    @router.post("/sign-out")
    @needs(Permission.PUBLIC)
    async def sign_out(request: Request) -> Response:
        return with_cookie(RedirectResponse("/sign-in", 303), request, "")

    return router


def to_sign_in(page: str, **query: str) -> Response:
    return RedirectResponse(f"/sign-in?{urlencode({'next': page, **query})}", 303)


def with_cookie(response: Response, request: Request, cookie: str) -> Response:
    # Any sender's word will do for a proxy's TLS: it can only make its own cookie stricter.
    schemes = request.scope["scheme"], *map(request.headers.get, ("x-forwarded-proto", "origin"))
    is_secure = any(scheme and scheme.startswith("https") for scheme in schemes)
    # Lax, so that the link in a notice opens signed in.
    response.set_cookie(
        COOKIE, cookie, IDLE_S if cookie else 0, secure=is_secure, httponly=True, samesite="lax"
    )
    return response
