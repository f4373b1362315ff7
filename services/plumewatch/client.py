"""A client for the gRPC APIs. docs/api.md has examples. Failures raise grpc.RpcError."""

import time
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Self

import grpc
from google.protobuf.message import Message

from plumewatch.v1 import alarms_pb2, ingest_pb2, quadtree_pb2, tubes_pb2
from plumewatch.v1.alarms_pb2_grpc import AlarmServiceStub
from plumewatch.v1.events_pb2 import Box
from plumewatch.v1.ingest_pb2_grpc import IngestServiceStub
from plumewatch.v1.quadtree_pb2_grpc import QuadTreeServiceStub
from plumewatch.v1.tubes_pb2_grpc import TubeServiceStub

# Pings show a server that vanished from a quiet stream.
_OPTIONS = [
    ("grpc.keepalive_time_ms", 30_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.max_reconnect_backoff_ms", 2000),
]


class Client:
    """`up` answers every method at one address. In a cluster, make a client for each service."""

    def __init__(
        self,
        address: str = "localhost:50051",
        timeout_s: float = 300,
        *,
        key: str = "",
        tls: bool = False,
        ca_file: str | Path | None = None,
    ) -> None:
        """`tls` trusts the public authorities. `ca_file` turns it on too, and trusts only that."""
        self._timeout_s = timeout_s
        self._metadata = (("authorization", f"Bearer {key.strip()}"),) if key else ()
        if tls or ca_file:
            trusted = grpc.ssl_channel_credentials(Path(ca_file).read_bytes() if ca_file else None)
            self._channel = grpc.secure_channel(address, trusted, _OPTIONS)
        else:
            self._channel = grpc.insecure_channel(address, _OPTIONS)
        self._alarms = AlarmServiceStub(self._channel)
        self._ingest = IngestServiceStub(self._channel)

    def segment(
        self, image: bytes, pose: quadtree_pb2.CameraPose | None = None, report_alarm: bool = False
    ) -> quadtree_pb2.SegmentResponse:
        request = quadtree_pb2.SegmentRequest(image=image, pose=pose, report_alarm=report_alarm)
        return QuadTreeServiceStub(self._channel).Segment(request, self._timeout_s, self._metadata)

    def verify(
        self,
        video: bytes = b"",
        *,
        frames: Sequence[bytes] = (),
        interval: timedelta | None = None,
        box: tuple[float, float, float, float] | None = None,
    ) -> tubes_pb2.VerifyResponse:
        """Give `video` or `frames`. `box` is x1, y1, x2, y2 in pixels."""
        place = Box(x1=box[0], y1=box[1], x2=box[2], y2=box[3]) if box else None
        request = tubes_pb2.VerifyRequest(video=video, frames=frames, interval=interval, box=place)
        return TubeServiceStub(self._channel).Verify(request, self._timeout_s, self._metadata)

    def push_frame(
        self, camera: str, image: bytes, capture_time: datetime | None = None, view: str = ""
    ) -> None:
        """A time with no zone is local time."""
        moment = capture_time.astimezone() if capture_time else None
        request = ingest_pb2.PushFrameRequest(
            camera=camera, image=image, capture_time=moment, view=view
        )
        self._ingest.PushFrame(request, self._timeout_s, self._metadata)

    def views(self) -> Iterator[ingest_pb2.View]:
        request = ingest_pb2.ListViewsRequest()
        while True:
            page = self._ingest.ListViews(request, self._timeout_s, self._metadata)
            yield from page.views
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def alarms(self, view: str = "") -> Iterator[alarms_pb2.Alarm]:
        """Newest first, without their masks."""
        request = alarms_pb2.ListAlarmsRequest(view=view)
        while True:
            page = self._alarms.ListAlarms(request, self._timeout_s, self._metadata)
            yield from page.alarms
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token

    def alarm(self, alarm_id: str, plume: str = "") -> alarms_pb2.Alarm:
        request = alarms_pb2.GetAlarmRequest(id=alarm_id, plume=plume)
        return self._alarms.GetAlarm(request, self._timeout_s, self._metadata).alarm

    def evidence(self, alarm_id: str, name: str, plume: str = "") -> bytes:
        pieces = self.call(alarms_pb2.GetEvidenceRequest(id=alarm_id, name=name, plume=plume))
        return b"".join(piece.content for piece in pieces)

    def acknowledge(
        self, alarm_id: str, note: str = "", label: alarms_pb2.Label | None = None
    ) -> alarms_pb2.Alarm:
        """It is recorded under the key's name."""
        request = alarms_pb2.AcknowledgeAlarmRequest(id=alarm_id, note=note, label=label)
        return self._alarms.AcknowledgeAlarm(request, self._timeout_s, self._metadata).alarm

    def call(self, request: Message) -> Any:
        """Any call of `AlarmService`: a `CreateSilenceRequest` goes to `CreateSilence`."""
        method = getattr(self._alarms, type(request).__name__.removesuffix("Request"))
        return method(request, self._timeout_s, self._metadata)

    def watch(self, after_revision: int = 0) -> Iterator[alarms_pb2.Alarm]:
        """Each alarm as it changes, for ever. It resumes after an outage of up to `timeout_s`."""
        request = alarms_pb2.WatchAlarmsRequest(after_revision=after_revision)
        down_since_s = None
        while True:
            stream = self._alarms.WatchAlarms(request, None, self._metadata)
            try:
                # The server sends its headers once it has reached its database.
                if any(key == "revision" for key, _ in stream.initial_metadata() or ()):
                    down_since_s = None
                for change in stream:
                    request.after_revision = change.alarm.revision
                    yield change.alarm
            except grpc.RpcError as error:
                down_since_s = down_since_s or time.monotonic()
                is_brief = time.monotonic() - down_since_s < self._timeout_s
                if error.code() != grpc.StatusCode.UNAVAILABLE or not is_brief:
                    raise
                time.sleep(0.5)
            finally:
                stream.cancel()

    def close(self) -> None:
        self._channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
