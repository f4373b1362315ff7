"""A service that does next to nothing, behind the real servers and their guards."""

import asyncio
from contextlib import contextmanager
from threading import Event, Thread

import grpc
from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from plumewatch.runtime import process
from plumewatch.runtime.access import Permission, current_caller, needs
from plumewatch.runtime.service import Service
from plumewatch.runtime.settings import Settings
from plumewatch.v1 import alarms_pb2, alarms_pb2_grpc, ingest_pb2, ingest_pb2_grpc
from tests.stack.processes import eventually, free_port, listening


class _Api(alarms_pb2_grpc.AlarmServiceServicer, ingest_pb2_grpc.IngestServiceServicer):
    """The methods that it inherits declare no permission."""

    @needs(Permission.READ)
    def GetAlarm(self, request, context):
        return alarms_pb2.GetAlarmResponse(alarm={"id": current_caller().name})

    @needs(Permission.READ)
    def WatchAlarms(self, request, context):
        while context.is_active():
            yield alarms_pb2.WatchAlarmsResponse()
            Event().wait(0.05)

    @needs(Permission.PUSH)
    def PushFrame(self, request, context):
        return ingest_pb2.PushFrameResponse()


def services():
    routes, pages, api = APIRouter(), APIRouter(), _Api()

    @pages.get("/page")
    @routes.api_route("/name", methods=["GET", "POST"])
    @needs(Permission.READ)
    def name(count: int = 0):
        return current_caller().name

    @routes.get("/undeclared")
    def undeclared():
        return "seen"

    @routes.get("/stream")
    @needs(Permission.READ)
    def stream():
        async def lines():
            while True:
                yield "line\n"
                await asyncio.sleep(0.05)

        return StreamingResponse(lines())

    @routes.post("/cameras/{camera}/frames")
    @needs(Permission.PUSH)
    async def push(camera: str, request: Request):
        return len(await request.body())

    def add_alarms(server):
        alarms_pb2_grpc.add_AlarmServiceServicer_to_server(api, server)

    def add_ingest(server):
        ingest_pb2_grpc.add_IngestServiceServicer_to_server(api, server)

    return [
        Service(alarms_pb2.DESCRIPTOR, add_alarms, {}, routes=routes, pages=pages),
        Service(ingest_pb2.DESCRIPTOR, add_ingest, {}),
    ]


@contextmanager
def running(probes=None, **given):
    """Yields its settings."""
    settings, stopping = Settings(http_port=free_port(), grpc_port=free_port(), **given), Event()
    arguments = services(), probes or {}, settings, stopping
    server = Thread(target=process.run, args=arguments, daemon=True)
    server.start()
    try:
        eventually(lambda: listening(settings.http_port) and listening(settings.grpc_port))
        yield settings
    finally:
        stopping.set()
        server.join()


def grpc_address(settings):
    return f"127.0.0.1:{settings.grpc_port}"


def channel(settings):
    return grpc.insecure_channel(grpc_address(settings))
