from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class Kind(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    KIND_UNSPECIFIED: _ClassVar[Kind]
    KIND_SMOKE: _ClassVar[Kind]
    KIND_FIRE: _ClassVar[Kind]
KIND_UNSPECIFIED: Kind
KIND_SMOKE: Kind
KIND_FIRE: Kind

class Box(_message.Message):
    __slots__ = ("x1", "y1", "x2", "y2")
    X1_FIELD_NUMBER: _ClassVar[int]
    Y1_FIELD_NUMBER: _ClassVar[int]
    X2_FIELD_NUMBER: _ClassVar[int]
    Y2_FIELD_NUMBER: _ClassVar[int]
    x1: float
    y1: float
    x2: float
    y2: float
    def __init__(self, x1: _Optional[float] = ..., y1: _Optional[float] = ..., x2: _Optional[float] = ..., y2: _Optional[float] = ...) -> None: ...

class Picture(_message.Message):
    __slots__ = ("key", "time_s")
    KEY_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    key: str
    time_s: float
    def __init__(self, key: _Optional[str] = ..., time_s: _Optional[float] = ...) -> None: ...

class KeyframeEvent(_message.Message):
    __slots__ = ("id", "view", "frame", "picture", "lead_in_key", "history", "moved")
    ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    LEAD_IN_KEY_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    MOVED_FIELD_NUMBER: _ClassVar[int]
    id: str
    view: str
    frame: int
    picture: Picture
    lead_in_key: str
    history: _containers.RepeatedCompositeFieldContainer[Picture]
    moved: bool
    def __init__(self, id: _Optional[str] = ..., view: _Optional[str] = ..., frame: _Optional[int] = ..., picture: _Optional[_Union[Picture, _Mapping]] = ..., lead_in_key: _Optional[str] = ..., history: _Optional[_Iterable[_Union[Picture, _Mapping]]] = ..., moved: _Optional[bool] = ...) -> None: ...

class Candidate(_message.Message):
    __slots__ = ("box", "kind", "detector_score", "verifier_score")
    BOX_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    DETECTOR_SCORE_FIELD_NUMBER: _ClassVar[int]
    VERIFIER_SCORE_FIELD_NUMBER: _ClassVar[int]
    box: Box
    kind: Kind
    detector_score: float
    verifier_score: float
    def __init__(self, box: _Optional[_Union[Box, _Mapping]] = ..., kind: _Optional[_Union[Kind, str]] = ..., detector_score: _Optional[float] = ..., verifier_score: _Optional[float] = ...) -> None: ...

class VerdictEvent(_message.Message):
    __slots__ = ("keyframe", "width", "height", "candidates", "model_version", "late")
    KEYFRAME_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    LATE_FIELD_NUMBER: _ClassVar[int]
    keyframe: KeyframeEvent
    width: int
    height: int
    candidates: _containers.RepeatedCompositeFieldContainer[Candidate]
    model_version: str
    late: bool
    def __init__(self, keyframe: _Optional[_Union[KeyframeEvent, _Mapping]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., candidates: _Optional[_Iterable[_Union[Candidate, _Mapping]]] = ..., model_version: _Optional[str] = ..., late: _Optional[bool] = ...) -> None: ...

class FrameEvent(_message.Message):
    __slots__ = ("camera", "picture", "view")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    PICTURE_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    camera: str
    picture: Picture
    view: str
    def __init__(self, camera: _Optional[str] = ..., picture: _Optional[_Union[Picture, _Mapping]] = ..., view: _Optional[str] = ...) -> None: ...

class DeadLetter(_message.Message):
    __slots__ = ("topic", "key", "payload", "cause", "time_s")
    TOPIC_FIELD_NUMBER: _ClassVar[int]
    KEY_FIELD_NUMBER: _ClassVar[int]
    PAYLOAD_FIELD_NUMBER: _ClassVar[int]
    CAUSE_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    topic: str
    key: str
    payload: bytes
    cause: str
    time_s: float
    def __init__(self, topic: _Optional[str] = ..., key: _Optional[str] = ..., payload: _Optional[bytes] = ..., cause: _Optional[str] = ..., time_s: _Optional[float] = ...) -> None: ...
