from plumewatch.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class SegmentRequest(_message.Message):
    __slots__ = ("image", "pose", "report_alarm")
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    POSE_FIELD_NUMBER: _ClassVar[int]
    REPORT_ALARM_FIELD_NUMBER: _ClassVar[int]
    image: bytes
    pose: CameraPose
    report_alarm: bool
    def __init__(self, image: _Optional[bytes] = ..., pose: _Optional[_Union[CameraPose, _Mapping]] = ..., report_alarm: _Optional[bool] = ...) -> None: ...

class CameraPose(_message.Message):
    __slots__ = ("latitude", "longitude", "height_m", "azimuth_deg", "pitch_deg", "roll_deg", "fov_deg")
    LATITUDE_FIELD_NUMBER: _ClassVar[int]
    LONGITUDE_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_M_FIELD_NUMBER: _ClassVar[int]
    AZIMUTH_DEG_FIELD_NUMBER: _ClassVar[int]
    PITCH_DEG_FIELD_NUMBER: _ClassVar[int]
    ROLL_DEG_FIELD_NUMBER: _ClassVar[int]
    FOV_DEG_FIELD_NUMBER: _ClassVar[int]
    latitude: float
    longitude: float
    height_m: float
    azimuth_deg: float
    pitch_deg: float
    roll_deg: float
    fov_deg: float
    def __init__(self, latitude: _Optional[float] = ..., longitude: _Optional[float] = ..., height_m: _Optional[float] = ..., azimuth_deg: _Optional[float] = ..., pitch_deg: _Optional[float] = ..., roll_deg: _Optional[float] = ..., fov_deg: _Optional[float] = ...) -> None: ...

class SegmentResponse(_message.Message):
    __slots__ = ("segmentation", "alarm_id", "no_position")
    SEGMENTATION_FIELD_NUMBER: _ClassVar[int]
    ALARM_ID_FIELD_NUMBER: _ClassVar[int]
    NO_POSITION_FIELD_NUMBER: _ClassVar[int]
    segmentation: Segmentation
    alarm_id: str
    no_position: str
    def __init__(self, segmentation: _Optional[_Union[Segmentation, _Mapping]] = ..., alarm_id: _Optional[str] = ..., no_position: _Optional[str] = ...) -> None: ...

class Segmentation(_message.Message):
    __slots__ = ("width", "height", "fire", "smoke", "geojson", "model_version", "reduced")
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    FIRE_FIELD_NUMBER: _ClassVar[int]
    SMOKE_FIELD_NUMBER: _ClassVar[int]
    GEOJSON_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    REDUCED_FIELD_NUMBER: _ClassVar[int]
    width: int
    height: int
    fire: Mask
    smoke: Mask
    geojson: str
    model_version: str
    reduced: bool
    def __init__(self, width: _Optional[int] = ..., height: _Optional[int] = ..., fire: _Optional[_Union[Mask, _Mapping]] = ..., smoke: _Optional[_Union[Mask, _Mapping]] = ..., geojson: _Optional[str] = ..., model_version: _Optional[str] = ..., reduced: _Optional[bool] = ...) -> None: ...

class Mask(_message.Message):
    __slots__ = ("png", "coverage", "regions")
    PNG_FIELD_NUMBER: _ClassVar[int]
    COVERAGE_FIELD_NUMBER: _ClassVar[int]
    REGIONS_FIELD_NUMBER: _ClassVar[int]
    png: bytes
    coverage: float
    regions: _containers.RepeatedCompositeFieldContainer[Region]
    def __init__(self, png: _Optional[bytes] = ..., coverage: _Optional[float] = ..., regions: _Optional[_Iterable[_Union[Region, _Mapping]]] = ...) -> None: ...

class Region(_message.Message):
    __slots__ = ("box", "area_px", "score")
    BOX_FIELD_NUMBER: _ClassVar[int]
    AREA_PX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    box: _events_pb2.Box
    area_px: int
    score: float
    def __init__(self, box: _Optional[_Union[_events_pb2.Box, _Mapping]] = ..., area_px: _Optional[int] = ..., score: _Optional[float] = ...) -> None: ...
