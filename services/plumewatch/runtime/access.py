"""Who may do what. docs/access.md describes the roles and scopes."""

from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeVar

from plumewatch.runtime.faults import Forbidden, Unauthenticated

Handler = TypeVar("Handler")


class Permission(StrEnum):
    PUBLIC = "public"
    """Anyone: probes, the sign-in page and its style sheet."""
    KNOWN = "known"
    """Any user or key: the descriptions of the APIs."""
    READ = "read"
    OPERATE = "operate"
    """Acknowledge, label, merge, place and silence."""
    CONFIGURE = "configure"
    """Changes that hide alarms for good, such as exclusions."""
    INFER = "infer"
    REPORT = "report"
    """Raise an alarm from an image given to `Segment`."""
    PUSH = "push"


_OPERATOR = {Permission.READ, Permission.OPERATE, Permission.INFER, Permission.REPORT}
ROLES = {"viewer": {Permission.READ}, "operator": _OPERATOR, "admin": set(Permission)}
SCOPES = ROLES | {
    "infer": {Permission.INFER},
    "report": {Permission.INFER, Permission.REPORT},
    "push": {Permission.PUSH},
}


@dataclass(frozen=True)
class Caller:
    name: str
    scopes: tuple[str, ...] = ()
    cameras: tuple[str, ...] = ()
    """The only cameras that it may push for. Empty means any."""
    token: str = field(default="", repr=False)
    """The key or cookie that it showed."""

    def may(self, permission: Permission | None) -> bool:
        if self is LOCAL or permission is Permission.PUBLIC:
            return True
        if permission is Permission.KNOWN:
            return self is not STRANGER
        return any(permission in SCOPES[scope] for scope in self.scopes)

    def require(self, permission: Permission | None, camera: str | None = None) -> None:
        """None, the permission of a handler that declares none, is given to no user or key."""
        if not self.may(permission):
            if self is STRANGER:
                raise Unauthenticated("sign in, or send a valid key as `Authorization: Bearer KEY`")
            raise Forbidden(f"{self.name} lacks the permission `{permission or 'undeclared'}`")
        is_push = permission is Permission.PUSH and camera is not None
        if is_push and self.cameras and camera not in self.cameras:
            raise Forbidden(f"{self.name} may push only for {', '.join(self.cameras)}")


LOCAL = Caller("local", ("admin",))
"""Everyone, on loopback with no credentials configured; and code that serves no request."""
STRANGER = Caller("")
CALLER = ContextVar("access caller", default=LOCAL)


def current_caller() -> Caller:
    """Who made the HTTP request or gRPC call that is being answered."""
    return CALLER.get()


def needs(permission: Permission) -> Callable[[Handler], Handler]:
    """Marks a route's function or a gRPC method. The servers enforce it."""

    def mark(handler: Handler) -> Handler:
        vars(handler)["permission"] = permission
        return handler

    return mark


def needed_by(handler: object) -> Permission | None:
    return getattr(handler, "permission", None)
