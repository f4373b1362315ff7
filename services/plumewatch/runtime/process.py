"""Runs services in this process until it is told to stop."""

import socket
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread

import grpc
import structlog
import uvicorn
from grpc_health.v1 import health_pb2_grpc
from grpc_health.v1.health import SERVICE_NAME as HEALTH_SERVICE
from grpc_reflection.v1alpha import reflection

from plumewatch.errors import InputError
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.grpc_health import GrpcHealth
from plumewatch.runtime.health import Health
from plumewatch.runtime.rpc import CALLS_AT_ONCE, MAX_REQUEST_BYTES, Guard
from plumewatch.runtime.service import Service, Worker
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.web import is_loopback, web_app

# Kubernetes and Docker Compose are usually given 30 s between SIGTERM and SIGKILL.
_CALL_GRACE_S, _STOP_S = 10, 25
_RESTART_S = 5
log = structlog.get_logger(__name__)


def run(
    services: Sequence[Service],
    probes: Mapping[str, Callable[[], None]],
    settings: Settings,
    stopping: Event,
) -> None:
    workers = [_Kept(*named, stopping) for service in services for named in service.workers.items()]
    health = Health({**probes, "workers": lambda: _check_workers(workers)}, stopping)
    listener = _listen(settings.host, settings.http_port)
    app = web_app(health, services, settings.host)
    config = uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=_CALL_GRACE_S)
    web = uvicorn.Server(config)
    web_thread = Thread(target=web.run, args=([listener],), daemon=True)
    rpc, grpc_health = _grpc_server(services, settings, health)

    rpc.start()
    web_thread.start()
    for worker in workers:
        worker.start()
    for check in health.checks.values():
        Thread(target=check.run, args=(stopping,), daemon=True).start()
    log.info(
        "listening",
        http=f"http://{_address(settings.host, settings.http_port)}",
        grpc=_address(settings.host, settings.grpc_port),
    )
    if not is_loopback(settings.host):
        log.warning("the APIs have no login: whoever can reach these ports can use them")

    while not stopping.is_set():
        grpc_health.refresh()
        time.sleep(0.1)

    log.info("stopping")
    deadline = time.monotonic() + _STOP_S
    grpc_health.enter_graceful_shutdown()
    web.should_exit = True
    rpc.stop(_CALL_GRACE_S).wait(_CALL_GRACE_S + 1)
    web_thread.join(deadline - time.monotonic())
    for worker in workers:
        worker.join(deadline - time.monotonic())
    log.info("stopped", unfinished=[worker.name for worker in workers if worker.is_alive()])


class _Kept(Thread):
    """A worker that starts again if it fails, and is not ready meanwhile."""

    def __init__(self, name: str, work: Worker, stop: Event) -> None:
        super().__init__(name=name, daemon=True)
        self._work, self._stopping = work, stop
        self.failed_s = -float("inf")

    def run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._work(self._stopping)
                return
            except Exception:
                log.exception("worker failed", worker=self.name)
                self.failed_s = time.monotonic()
                self._stopping.wait(_RESTART_S)


def _check_workers(workers: Sequence[_Kept]) -> None:
    for worker in workers:
        if time.monotonic() - worker.failed_s < 3 * _RESTART_S:
            raise Unavailable(f"{worker.name} failed: see the log")


def _grpc_server(
    services: Sequence[Service], settings: Settings, health: Health
) -> tuple[grpc.Server, GrpcHealth]:
    names, limits = [], {}
    for service in services:
        for api in service.proto.services_by_name.values():
            names.append(api.full_name)
            for method in api.methods_by_name:
                limit = service.calls_at_once.get(method, CALLS_AT_ONCE)
                limits[f"/{api.full_name}/{method}"] = limit
    # A thread for every call that may be admitted, and some to refuse the rest: none ever queues.
    threads = sum(limits.values()) + CALLS_AT_ONCE
    server = grpc.server(
        ThreadPoolExecutor(threads),
        interceptors=[Guard(limits)],
        maximum_concurrent_rpcs=threads,
        options=[
            ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            ("grpc.so_reuseport", False),
            # Frees the place of a caller who vanished without closing its stream.
            ("grpc.keepalive_time_ms", 60_000),
            ("grpc.http2.min_ping_interval_without_data_ms", 10_000),
        ],
    )
    for service in services:
        service.add_to_server(server)
    grpc_health = GrpcHealth(health, names)
    health_pb2_grpc.add_HealthServicer_to_server(grpc_health, server)
    reflection.enable_server_reflection([*names, HEALTH_SERVICE, reflection.SERVICE_NAME], server)
    # gRPC does not say why it cannot listen.
    _listen(settings.host, settings.grpc_port).close()
    server.add_insecure_port(_address(settings.host, settings.grpc_port))
    return server, grpc_health


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"cannot listen on {_address(host, port)}: {error.strerror}") from None


def _address(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
