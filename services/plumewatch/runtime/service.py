"""What a service gives the process that runs it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from threading import Event, current_thread

import grpc
import structlog
from fastapi import APIRouter
from google.protobuf.descriptor import FileDescriptor

from plumewatch.runtime.faults import Unavailable

log = structlog.get_logger(__name__)
Worker = Callable[[Event], None]
"""Runs in a thread of its own until the event is set."""


@dataclass(frozen=True)
class Service:
    proto: FileDescriptor
    add_to_server: Callable[[grpc.Server], None]
    workers: Mapping[str, Worker]
    calls_at_once: Mapping[str, int] = field(default_factory=dict)
    routes: APIRouter = field(default_factory=APIRouter)
    """Served under /api/v1."""
    pages: APIRouter = field(default_factory=APIRouter)
    """Served at the root, and left out of the OpenAPI description."""


def every(interval_s: float, task: Callable[[Event], None]) -> Worker:
    """A worker that repeats a task. An outage is logged once, and the task tried again."""

    def work(stop: Event) -> None:
        was_failing = False
        while not stop.wait(interval_s):
            try:
                task(stop)
                was_failing = False
            except Unavailable as error:
                if not was_failing:
                    log.warning("worker held up", worker=current_thread().name, cause=str(error))
                was_failing = True

    return work
