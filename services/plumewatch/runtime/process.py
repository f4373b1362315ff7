"""Runs services in this process until it is told to stop."""

import socket
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from threading import Event, Thread
from typing import Any

import grpc
import structlog
import uvicorn
from fastapi import FastAPI
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_health.v1.health import SERVICE_NAME as HEALTH_SERVICE
from grpc_reflection.v1alpha import reflection, reflection_pb2

from plumewatch.errors import InputError
from plumewatch.runtime.access_gate import Gate, is_loopback
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.grpc_health import GrpcHealth
from plumewatch.runtime.health import Health
from plumewatch.runtime.limits import CALLS_AT_ONCE, MAX_REQUEST_BYTES, Uploads
from plumewatch.runtime.peers import joined, listen_for_own_calls
from plumewatch.runtime.rpc import Guard
from plumewatch.runtime.service import Service, Worker, every
from plumewatch.runtime.settings import Settings
from plumewatch.runtime.tls import Certificate
from plumewatch.runtime.web import web_app

# Kubernetes and Docker Compose are usually given 30 s between SIGTERM and SIGKILL.
_CALL_GRACE_S, _STOP_S = 10, 25
_RESTART_S = _RELOAD_S = 5
log = structlog.get_logger(__name__)


def run(
    services: Sequence[Service],
    probes: Mapping[str, Callable[[], None]],
    settings: Settings,
    stopping: Event,
) -> None:
    gate, certificate = Gate(settings), Certificate.of(settings)
    uploads = Uploads(settings.uploads_mb)
    workers = [_Kept(*named, stopping) for service in services for named in service.workers.items()]
    probes = {**probes, "workers": lambda: _check_workers(workers)}
    health = Health(probes | ({"credentials": gate.check} if gate.has_login else {}), stopping)
    if certificate:
        workers.append(_Kept("certificate", every(_RELOAD_S, certificate.renew), stopping))
    listener = _listen(settings.host, settings.http_port)
    web = _web_server(web_app(health, services, gate, uploads), certificate)
    web_thread = Thread(target=web.run, args=([listener],), daemon=True)
    limits = _calls_at_once(services)
    guard = Guard(limits, gate, uploads)
    rpc, grpc_health = _grpc_server(services, limits, guard, health)
    _bind(rpc, settings, certificate)
    if certificate and len(services) > 1:
        listen_for_own_calls(rpc, settings)

    rpc.start()
    web_thread.start()
    for worker in workers:
        worker.start()
    for check in health.checks.values():
        Thread(target=check.run, args=(stopping,), daemon=True).start()
    url = f"{'https' if certificate else 'http'}://{joined(settings.host, settings.http_port)}"
    log.info("listening", http=url, grpc=joined(settings.host, settings.grpc_port))
    if any(service.pages.routes for service in services):
        log.info(f"the console is at {url}/")
    if not (certificate or is_loopback(settings.host)):
        log.warning("no TLS: passwords and keys are safe only behind a proxy that ends TLS")

    while not stopping.is_set():
        grpc_health.refresh()
        guard.cancel_stalled()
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


def _web_server(app: FastAPI, certificate: Certificate | None) -> uvicorn.Server:
    config = uvicorn.Config(
        app, log_config=None, server_header=False, timeout_graceful_shutdown=_CALL_GRACE_S
    )
    # Longer than a proxy keeps an idle connection, or it would send on one that is closing.
    config.timeout_keep_alive = 100
    config.load()
    config.ssl = certificate.for_http if certificate else None
    return uvicorn.Server(config)


def _calls_at_once(services: Sequence[Service]) -> dict[str, int]:
    """Of every method, by its path."""
    protos: list[Any] = [health_pb2.DESCRIPTOR, reflection_pb2.DESCRIPTOR]
    protos += [service.proto for service in services]
    own = {name: most for service in services for name, most in service.calls_at_once.items()}
    return {
        f"/{api.full_name}/{method}": own.get(method, CALLS_AT_ONCE)
        for proto in protos
        for api in proto.services_by_name.values()
        for method in api.methods_by_name
    }


def _grpc_server(
    services: Sequence[Service], limits: Mapping[str, int], guard: Guard, health: Health
) -> tuple[grpc.Server, GrpcHealth]:
    names = [api.full_name for each in services for api in each.proto.services_by_name.values()]
    # A thread for every call that may be admitted, and some to refuse the rest: none ever queues.
    threads = sum(limits.values()) + CALLS_AT_ONCE
    server = grpc.server(
        ThreadPoolExecutor(threads),
        interceptors=[guard],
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
    return server, grpc_health


def _bind(server: grpc.Server, settings: Settings, certificate: Certificate | None) -> None:
    # gRPC does not say why it cannot listen.
    _listen(settings.host, settings.grpc_port).close()
    address = joined(settings.host, settings.grpc_port)
    if certificate:
        server.add_secure_port(address, certificate.for_grpc())
    else:
        server.add_insecure_port(address)


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(f"cannot listen on {joined(host, port)}: {error.strerror}") from None
