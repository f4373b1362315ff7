"""Readiness, as gRPC's health service."""

from collections.abc import Sequence
from threading import Lock

import grpc
from grpc_health.v1.health import HealthServicer
from grpc_health.v1.health_pb2 import (  # type: ignore[attr-defined]  # its stubs lack List
    HealthCheckRequest,
    HealthCheckResponse,
    HealthListRequest,
    HealthListResponse,
)

from plumewatch.runtime.health import Health


class GrpcHealth(HealthServicer):
    def __init__(self, health: Health, services: Sequence[str]) -> None:
        super().__init__()
        self._health, self._services = health, ["", *services]
        self._was_ready: bool | None = None
        self._refreshing = Lock()
        self.refresh()

    def Check(
        self, request: HealthCheckRequest, context: grpc.ServicerContext
    ) -> HealthCheckResponse:
        # Worked out afresh, so that it never disagrees with /readyz.
        self.refresh()
        return super().Check(request, context)

    def List(self, request: HealthListRequest, context: grpc.ServicerContext) -> HealthListResponse:
        status = self.Check(HealthCheckRequest(), context)
        return HealthListResponse(statuses=dict.fromkeys(self._services, status))

    def refresh(self) -> None:
        """Tells watchers of any change."""
        with self._refreshing:
            is_ready = not self._health.problems()
            if is_ready != self._was_ready:
                status = (
                    HealthCheckResponse.SERVING if is_ready else HealthCheckResponse.NOT_SERVING
                )
                for service in self._services:
                    self.set(service, status)
            self._was_ready = is_ready
