"""What a service gives the process that runs it."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from threading import Event

import grpc
from fastapi import APIRouter
from google.protobuf.descriptor import FileDescriptor

from plumewatch.runtime.faults import Unavailable

Worker = Callable[[Event], None]
"""Runs in a thread of its own until the event is set."""


@dataclass(frozen=True)
class Service:
    proto: FileDescriptor
    add_to_server: Callable[[grpc.Server], None]
    workers: Mapping[str, Worker]
    calls_at_once: Mapping[str, int] = field(default_factory=dict)
    routes: APIRouter = field(default_factory=APIRouter)


def every(interval_s: float, task: Callable[[Event], None]) -> Worker:
    """A worker that repeats a task. One that meets an outage is simply tried again next time."""

    def work(stop: Event) -> None:
        while not stop.wait(interval_s):
            with suppress(Unavailable):
                task(stop)

    return work
