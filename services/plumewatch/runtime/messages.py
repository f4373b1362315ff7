"""Plain values, to and from the messages of the API."""

from google.protobuf.duration_pb2 import Duration
from google.protobuf.timestamp_pb2 import Timestamp

from plumewatch.v1 import events_pb2
from plumewatch.vision.arrays import Box

KINDS = {"smoke": events_pb2.KIND_SMOKE, "fire": events_pb2.KIND_FIRE}
KIND_NAMES = {kind: name for name, kind in KINDS.items()}


def timestamp(unix_s: float) -> Timestamp:
    stamp = Timestamp()
    stamp.FromMicroseconds(round(unix_s * 1e6))
    return stamp


def duration(span_s: float) -> Duration:
    span = Duration()
    span.FromMicroseconds(round(span_s * 1e6))
    return span


def seconds(time: Timestamp | Duration) -> float:
    return time.seconds + time.nanos / 1e9


def box_message(box: Box) -> events_pb2.Box:
    return events_pb2.Box(x1=box[0], y1=box[1], x2=box[2], y2=box[3])


def box_tuple(box: events_pb2.Box) -> Box:
    return box.x1, box.y1, box.x2, box.y2
