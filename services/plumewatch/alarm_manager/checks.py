"""Checks on what callers send, the same for gRPC and REST."""

from google.protobuf.timestamp_pb2 import Timestamp

from plumewatch.errors import InputError
from plumewatch.runtime.messages import seconds
from plumewatch.v1.alarms_pb2 import Point, Position

_YEAR_9000_S = 221_845_392_000


def checked_text(field: str, text: str, longest: int) -> str:
    if len(text) > longest or "\0" in text:
        raise InputError(f"{field} must be at most {longest} characters, none of them NUL")
    return text


def check_point(field: str, point: Point | Position) -> None:
    if not (-90 <= point.latitude <= 90 and -180 <= point.longitude <= 180):
        raise InputError(f"{field}: latitude must be within 90 degrees, and longitude within 180")


def checked_seconds(field: str, time: Timestamp) -> float:
    if not (0 <= time.seconds < _YEAR_9000_S and 0 <= time.nanos < 10**9):
        raise InputError(f"{field} must be between the years 1970 and 9000")
    return seconds(time)
