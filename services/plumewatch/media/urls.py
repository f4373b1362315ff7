"""Camera URLs as people type them, and keeping their passwords out of sight."""

import re
from dataclasses import dataclass, field
from urllib.parse import quote, unquote

LOGIN_REFUSED = "the camera refused the login: give user:password@ before its address"
_SCHEME = re.compile(r"\s*([a-z][a-z0-9+.-]+)://(.*?)\s*", re.IGNORECASE | re.DOTALL)
_END = r"(?=[/?]|$)"
_IP = r"(?:\d+(?:\.\d+){3}|\[[^\]@]+\]|localhost)(?::\d+)?"
_DOTTED = r"[\w-]+(?:\.[\w-]+)+(?::\d+)?"
_SECRET_PARAMETER = re.compile(
    r"([?&;/](?:[\w.=-]*?(?:pass(?:word|wd)?|pwd|pas|psw|token|secret|key|auth|signature)"
    r"|p|pw|sig)=)([^&]*)",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class CameraUrl:
    name: str
    """As given, less any password."""
    scheme: str
    address: str = field(repr=False)
    """Host, path and query. The query may hold a password."""
    user: str = ""
    password: str = field(default="", repr=False)

    def without_login(self) -> str:
        return f"{self.scheme}://{self.address}"

    def with_login(self) -> str:
        login = f"{quote(self.user, safe='')}:{quote(self.password, safe='')}@"
        return f"{self.scheme}://{login if self.user or self.password else ''}{self.address}"

    def redact(self, message: str) -> str:
        """For a library's error, which may quote the URL in any form."""
        secrets = {
            self.password,
            *(unquote(m[2]) for m in _SECRET_PARAMETER.finditer(self.address)),
        }
        for secret in sorted(secrets - {""}, key=len, reverse=True):
            for form in (secret, quote(secret, safe=""), quote(secret)):
                message = message.replace(form, "***")
        return _SECRET_PARAMETER.sub(r"\1***", message)


def parse_url(source: str) -> CameraUrl | None:
    """None if `source` is no URL. A password may hold `@`, `#`, `/` or `?`, escaped or not."""
    match = _SCHEME.fullmatch(source)
    if not match:
        return None
    scheme, rest = match.groups()
    at = _end_of_login(rest)
    user, _, password = rest[: max(at, 0)].partition(":")
    address = rest[at + 1 :]
    shown = _SECRET_PARAMETER.sub(r"\1***", address)
    name = f"{scheme}://{user}@{shown}" if user else f"{scheme}://{shown}"
    # A camera has no use for a fragment, so a `#` is part of some value.
    address = address.replace("#", "%23")
    return CameraUrl(name, scheme.lower(), address, unquote(user), unquote(password))


def _end_of_login(rest: str) -> int:
    """Which `@` comes before the host, or -1. Others may be in the password or in the path."""
    if re.match(rf"(?:{_IP}|{_DOTTED}|[\w-]+){_END}", rest):
        return -1
    if match := re.search(f"@{_IP}{_END}", rest):
        return match.start()
    # This reads as a host and a port, unless a better host follows: then it is a password's start.
    if re.match(rf"[\w-]+:\d+{_END}", rest) and not re.match(rf"[^=]*@{_DOTTED}/", rest):
        return -1
    match = re.search(rf"@(?:{_DOTTED}|[\w-]+:\d+){_END}", rest)
    return match.start() if match else rest.rfind("@")
