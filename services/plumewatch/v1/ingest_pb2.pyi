import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from plumewatch.v1 import events_pb2 as _events_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ViewState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    VIEW_STATE_UNSPECIFIED: _ClassVar[ViewState]
    VIEW_STATE_WAITING: _ClassVar[ViewState]
    VIEW_STATE_LIVE: _ClassVar[ViewState]
    VIEW_STATE_SILENT: _ClassVar[ViewState]
    VIEW_STATE_UNREACHABLE: _ClassVar[ViewState]
    VIEW_STATE_FROZEN: _ClassVar[ViewState]
    VIEW_STATE_STUCK: _ClassVar[ViewState]
    VIEW_STATE_BLACKED_OUT: _ClassVar[ViewState]
VIEW_STATE_UNSPECIFIED: ViewState
VIEW_STATE_WAITING: ViewState
VIEW_STATE_LIVE: ViewState
VIEW_STATE_SILENT: ViewState
VIEW_STATE_UNREACHABLE: ViewState
VIEW_STATE_FROZEN: ViewState
VIEW_STATE_STUCK: ViewState
VIEW_STATE_BLACKED_OUT: ViewState

class PushFrameRequest(_message.Message):
    __slots__ = ("camera", "image", "capture_time", "view")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    IMAGE_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_TIME_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    camera: str
    image: bytes
    capture_time: _timestamp_pb2.Timestamp
    view: str
    def __init__(self, camera: _Optional[str] = ..., image: _Optional[bytes] = ..., capture_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., view: _Optional[str] = ...) -> None: ...

class PushFrameResponse(_message.Message):
    __slots__ = ("capture_time",)
    CAPTURE_TIME_FIELD_NUMBER: _ClassVar[int]
    capture_time: _timestamp_pb2.Timestamp
    def __init__(self, capture_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListViewsRequest(_message.Message):
    __slots__ = ("page_size", "page_token")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ...) -> None: ...

class ListViewsResponse(_message.Message):
    __slots__ = ("views", "next_page_token")
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    views: _containers.RepeatedCompositeFieldContainer[View]
    next_page_token: str
    def __init__(self, views: _Optional[_Iterable[_Union[View, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class View(_message.Message):
    __slots__ = ("id", "camera", "state", "problem", "last_keyframe_time", "replica", "latitude", "longitude", "height_m", "azimuth_deg", "fov_deg", "low_visibility", "picture_key")
    ID_FIELD_NUMBER: _ClassVar[int]
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    LAST_KEYFRAME_TIME_FIELD_NUMBER: _ClassVar[int]
    REPLICA_FIELD_NUMBER: _ClassVar[int]
    LATITUDE_FIELD_NUMBER: _ClassVar[int]
    LONGITUDE_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_M_FIELD_NUMBER: _ClassVar[int]
    AZIMUTH_DEG_FIELD_NUMBER: _ClassVar[int]
    FOV_DEG_FIELD_NUMBER: _ClassVar[int]
    LOW_VISIBILITY_FIELD_NUMBER: _ClassVar[int]
    PICTURE_KEY_FIELD_NUMBER: _ClassVar[int]
    id: str
    camera: str
    state: ViewState
    problem: str
    last_keyframe_time: _timestamp_pb2.Timestamp
    replica: str
    latitude: float
    longitude: float
    height_m: float
    azimuth_deg: float
    fov_deg: float
    low_visibility: bool
    picture_key: str
    def __init__(self, id: _Optional[str] = ..., camera: _Optional[str] = ..., state: _Optional[_Union[ViewState, str]] = ..., problem: _Optional[str] = ..., last_keyframe_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., replica: _Optional[str] = ..., latitude: _Optional[float] = ..., longitude: _Optional[float] = ..., height_m: _Optional[float] = ..., azimuth_deg: _Optional[float] = ..., fov_deg: _Optional[float] = ..., low_visibility: _Optional[bool] = ..., picture_key: _Optional[str] = ...) -> None: ...

class ViewReport(_message.Message):
    __slots__ = ("camera", "time_s", "views", "holdup")
    CAMERA_FIELD_NUMBER: _ClassVar[int]
    TIME_S_FIELD_NUMBER: _ClassVar[int]
    VIEWS_FIELD_NUMBER: _ClassVar[int]
    HOLDUP_FIELD_NUMBER: _ClassVar[int]
    camera: str
    time_s: float
    views: _containers.RepeatedCompositeFieldContainer[View]
    holdup: str
    def __init__(self, camera: _Optional[str] = ..., time_s: _Optional[float] = ..., views: _Optional[_Iterable[_Union[View, _Mapping]]] = ..., holdup: _Optional[str] = ...) -> None: ...

class Sight(_message.Message):
    __slots__ = ("seen_s", "renewed_s", "drifted_s", "lit_s", "clear_s", "usual_detail", "published")
    SEEN_S_FIELD_NUMBER: _ClassVar[int]
    RENEWED_S_FIELD_NUMBER: _ClassVar[int]
    DRIFTED_S_FIELD_NUMBER: _ClassVar[int]
    LIT_S_FIELD_NUMBER: _ClassVar[int]
    CLEAR_S_FIELD_NUMBER: _ClassVar[int]
    USUAL_DETAIL_FIELD_NUMBER: _ClassVar[int]
    PUBLISHED_FIELD_NUMBER: _ClassVar[int]
    seen_s: float
    renewed_s: float
    drifted_s: float
    lit_s: float
    clear_s: float
    usual_detail: float
    published: _events_pb2.Picture
    def __init__(self, seen_s: _Optional[float] = ..., renewed_s: _Optional[float] = ..., drifted_s: _Optional[float] = ..., lit_s: _Optional[float] = ..., clear_s: _Optional[float] = ..., usual_detail: _Optional[float] = ..., published: _Optional[_Union[_events_pb2.Picture, _Mapping]] = ...) -> None: ...

class CameraCheckpoint(_message.Message):
    __slots__ = ("last_keyframes", "problem", "replica", "stills", "watched_until_s", "clock_offset_s", "unreachable", "sights", "added_s", "dwelling_view", "dwelling_since_s")
    class LastKeyframesEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: _events_pb2.KeyframeEvent
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[_events_pb2.KeyframeEvent, _Mapping]] = ...) -> None: ...
    class SightsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: Sight
        def __init__(self, key: _Optional[str] = ..., value: _Optional[_Union[Sight, _Mapping]] = ...) -> None: ...
    LAST_KEYFRAMES_FIELD_NUMBER: _ClassVar[int]
    PROBLEM_FIELD_NUMBER: _ClassVar[int]
    REPLICA_FIELD_NUMBER: _ClassVar[int]
    STILLS_FIELD_NUMBER: _ClassVar[int]
    WATCHED_UNTIL_S_FIELD_NUMBER: _ClassVar[int]
    CLOCK_OFFSET_S_FIELD_NUMBER: _ClassVar[int]
    UNREACHABLE_FIELD_NUMBER: _ClassVar[int]
    SIGHTS_FIELD_NUMBER: _ClassVar[int]
    ADDED_S_FIELD_NUMBER: _ClassVar[int]
    DWELLING_VIEW_FIELD_NUMBER: _ClassVar[int]
    DWELLING_SINCE_S_FIELD_NUMBER: _ClassVar[int]
    last_keyframes: _containers.MessageMap[str, _events_pb2.KeyframeEvent]
    problem: str
    replica: str
    stills: int
    watched_until_s: float
    clock_offset_s: float
    unreachable: bool
    sights: _containers.MessageMap[str, Sight]
    added_s: float
    dwelling_view: str
    dwelling_since_s: float
    def __init__(self, last_keyframes: _Optional[_Mapping[str, _events_pb2.KeyframeEvent]] = ..., problem: _Optional[str] = ..., replica: _Optional[str] = ..., stills: _Optional[int] = ..., watched_until_s: _Optional[float] = ..., clock_offset_s: _Optional[float] = ..., unreachable: _Optional[bool] = ..., sights: _Optional[_Mapping[str, Sight]] = ..., added_s: _Optional[float] = ..., dwelling_view: _Optional[str] = ..., dwelling_since_s: _Optional[float] = ...) -> None: ...

class Parcel(_message.Message):
    __slots__ = ("event", "media")
    class MediaEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: bytes
        def __init__(self, key: _Optional[str] = ..., value: _Optional[bytes] = ...) -> None: ...
    EVENT_FIELD_NUMBER: _ClassVar[int]
    MEDIA_FIELD_NUMBER: _ClassVar[int]
    event: _events_pb2.KeyframeEvent
    media: _containers.ScalarMap[str, bytes]
    def __init__(self, event: _Optional[_Union[_events_pb2.KeyframeEvent, _Mapping]] = ..., media: _Optional[_Mapping[str, bytes]] = ...) -> None: ...
