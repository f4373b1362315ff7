import datetime

from google.protobuf import duration_pb2 as _duration_pb2
from plumewatch.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Verdict(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VERDICT_UNSPECIFIED: _ClassVar[Verdict]
    VERDICT_SMOKE: _ClassVar[Verdict]
    VERDICT_CLEAR: _ClassVar[Verdict]
    VERDICT_INCONCLUSIVE: _ClassVar[Verdict]
VERDICT_UNSPECIFIED: Verdict
VERDICT_SMOKE: Verdict
VERDICT_CLEAR: Verdict
VERDICT_INCONCLUSIVE: Verdict

class VerifyRequest(_message.Message):
    __slots__ = ("video", "frames", "interval", "box")
    VIDEO_FIELD_NUMBER: _ClassVar[int]
    FRAMES_FIELD_NUMBER: _ClassVar[int]
    INTERVAL_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    video: bytes
    frames: _containers.RepeatedScalarFieldContainer[bytes]
    interval: _duration_pb2.Duration
    box: _events_pb2.Box
    def __init__(self, video: _Optional[bytes] = ..., frames: _Optional[_Iterable[bytes]] = ..., interval: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., box: _Optional[_Union[_events_pb2.Box, _Mapping]] = ...) -> None: ...

class VerifyResponse(_message.Message):
    __slots__ = ("verdict", "reason", "fires", "keyframes", "model_version")
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    FIRES_FIELD_NUMBER: _ClassVar[int]
    KEYFRAMES_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    verdict: Verdict
    reason: str
    fires: _containers.RepeatedCompositeFieldContainer[ConfirmedFire]
    keyframes: _containers.RepeatedCompositeFieldContainer[JudgedFrame]
    model_version: str
    def __init__(self, verdict: _Optional[_Union[Verdict, str]] = ..., reason: _Optional[str] = ..., fires: _Optional[_Iterable[_Union[ConfirmedFire, _Mapping]]] = ..., keyframes: _Optional[_Iterable[_Union[JudgedFrame, _Mapping]]] = ..., model_version: _Optional[str] = ...) -> None: ...

class ConfirmedFire(_message.Message):
    __slots__ = ("frame", "time", "box", "kind", "score")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    frame: int
    time: _duration_pb2.Duration
    box: _events_pb2.Box
    kind: _events_pb2.Kind
    score: float
    def __init__(self, frame: _Optional[int] = ..., time: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., box: _Optional[_Union[_events_pb2.Box, _Mapping]] = ..., kind: _Optional[_Union[_events_pb2.Kind, str]] = ..., score: _Optional[float] = ...) -> None: ...

class JudgedFrame(_message.Message):
    __slots__ = ("frame", "time", "candidates")
    FRAME_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    frame: int
    time: _duration_pb2.Duration
    candidates: _containers.RepeatedCompositeFieldContainer[_events_pb2.Candidate]
    def __init__(self, frame: _Optional[int] = ..., time: _Optional[_Union[datetime.timedelta, _duration_pb2.Duration, _Mapping]] = ..., candidates: _Optional[_Iterable[_Union[_events_pb2.Candidate, _Mapping]]] = ...) -> None: ...
