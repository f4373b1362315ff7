"""The gRPC call that this thread works for, so that its deadline and cancellation reach Triton."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol


class Caller(Protocol):
    def is_active(self) -> bool: ...

    def time_remaining(self) -> float: ...


class CallerLeft(Exception):
    """The call was cancelled, or its deadline passed."""


_caller: ContextVar[Caller | None] = ContextVar("caller", default=None)


@contextmanager
def on_behalf_of(caller: Caller) -> Iterator[None]:
    token = _caller.set(caller)
    try:
        yield
    finally:
        _caller.reset(token)


def time_left() -> float:
    """Seconds until the caller's deadline. Raises CallerLeft when nobody waits for the result."""
    caller = _caller.get()
    if caller is None:
        return float("inf")
    if not caller.is_active() or (seconds := caller.time_remaining()) <= 0:
        raise CallerLeft
    return seconds
