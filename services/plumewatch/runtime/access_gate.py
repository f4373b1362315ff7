"""Tells who a caller is, from its key or its sign-in cookie."""

import base64
import ipaddress
import math
from contextlib import suppress
from hmac import compare_digest

from itsdangerous import BadData, TimestampSigner

from plumewatch.errors import InputError
from plumewatch.runtime.access import LOCAL, STRANGER, Caller
from plumewatch.runtime.access_file import KEY_PREFIX, Credential, Credentials, digest, stretch
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.settings import Settings, variable

IDLE_S = 12 * 3600
"""A sign-in ends this long after its last request, so an open console never drops out."""
# Seldom, since a reply that is on its way at a sign-out would bring the cookie back.
_RENEWED_AFTER_S = 600


class Gate:
    """It keeps nothing but the credentials file, so every replica gives the same answer.

    A cookie is the stretched password, signed with the date. Someone who reads the file knows only
    the hash of that, and cannot make a cookie; the holder of a cookie cannot change its date.
    """

    def __init__(self, settings: Settings) -> None:
        self._path = settings.credentials_file
        self._version: object = None
        self._known = Credentials()
        self._by_hash: dict[str, Credential] = {}
        if not self._path and not is_loopback(settings.host):
            raise InputError(
                f"{settings.host} is not loopback, so callers must log in: make a file with "
                f"`plumewatch access add-user`, and name it in {variable('credentials_file')}"
            )
        self._read()

    @property
    def has_login(self) -> bool:
        return self._path is not None

    def check(self) -> None:
        """While the file is unreadable nobody is let in, since it may hold a revocation."""
        try:
            self._read()
        except InputError as error:
            raise Unavailable(str(error)) from None

    def identify(self, token: str) -> Caller:
        if not self.has_login:
            return LOCAL
        if not token:
            return STRANGER
        self._refresh()
        is_key = token.startswith(KEY_PREFIX)
        found = self._by_hash.get(digest(token if is_key else token.partition(".")[0]))
        if not found or not (is_key or _age_s(token, found) < IDLE_S):
            return STRANGER
        return Caller(found.name, found.scopes, found.cameras, token)

    def sign_in(self, name: str, password: str) -> str:
        """The cookie, or "". An unknown name takes as long as a wrong password."""
        self._refresh()
        user = self._known.named(name)
        proof = stretch(password, user.salt if user else "")
        if not user or not compare_digest(digest(proof), user.hash):
            return ""
        return _signer(user).sign(proof).decode()

    def renewed(self, cookie: str) -> str:
        """The same sign-in, dated now; or "" if it is still fresh, or has ended."""
        proof = cookie.partition(".")[0]
        user = self._by_hash.get(digest(proof))
        if user and _RENEWED_AFTER_S <= _age_s(cookie, user) < IDLE_S:
            return _signer(user).sign(proof).decode()
        return ""

    def _refresh(self) -> None:
        try:
            self._read()
        except InputError:
            raise Unavailable("the credentials file cannot be read: see the log") from None

    def _read(self) -> None:
        if not self._path:
            return
        version = None
        with suppress(OSError):
            status = self._path.stat()
            version = status.st_ino, status.st_ctime_ns, status.st_size
        if version is None or version != self._version:
            known = Credentials.read(self._path)
            by_hash = {each.hash: each for each in known.credentials}
            self._known, self._by_hash, self._version = known, by_hash, version


def _signer(user: Credential) -> TimestampSigner:
    return TimestampSigner(user.salt, "sign-in", digest_method="sha256", key_derivation="hmac")


def _age_s(cookie: str, user: Credential) -> float:
    # Not `max_age`, which refuses a cookie from a replica whose clock is a second ahead.
    with suppress(BadData):
        signer = _signer(user)
        _, signed = signer.unsign(cookie, return_timestamp=True)
        return signer.get_timestamp() - signed.timestamp()
    return math.inf


def token_in(authorization: str) -> str:
    """Many cameras speak only Basic authentication, and give their key as its password."""
    scheme, _, value = authorization.partition(" ")
    if scheme.lower() == "basic":
        with suppress(ValueError):
            return base64.b64decode(value).partition(b":")[2].decode()
    return value.strip() if scheme.lower() == "bearer" else ""


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"
