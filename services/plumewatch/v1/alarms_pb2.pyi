import datetime

from google.protobuf import timestamp_pb2 as _timestamp_pb2
from plumewatch.v1 import events_pb2 as _events_pb2
from plumewatch.v1 import quadtree_pb2 as _quadtree_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf.internal import enum_type_wrapper as _enum_type_wrapper
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from collections.abc import Iterable as _Iterable, Mapping as _Mapping
from typing import ClassVar as _ClassVar, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class AlarmState(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ALARM_STATE_UNSPECIFIED: _ClassVar[AlarmState]
    ALARM_STATE_OPEN: _ClassVar[AlarmState]
    ALARM_STATE_ACKNOWLEDGED: _ClassVar[AlarmState]
    ALARM_STATE_RESOLVED: _ClassVar[AlarmState]
    ALARM_STATE_DISMISSED: _ClassVar[AlarmState]
    ALARM_STATE_HIDDEN: _ClassVar[AlarmState]
    ALARM_STATE_MERGED: _ClassVar[AlarmState]

class Label(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    LABEL_UNSPECIFIED: _ClassVar[Label]
    LABEL_WILDFIRE: _ClassVar[Label]
    LABEL_PLANNED_BURN: _ClassVar[Label]
    LABEL_CHIMNEY: _ClassVar[Label]
    LABEL_CLOUD_OR_FOG: _ClassVar[Label]
    LABEL_OTHER: _ClassVar[Label]

class PositionSource(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    POSITION_SOURCE_UNSPECIFIED: _ClassVar[PositionSource]
    POSITION_SOURCE_TOWERS: _ClassVar[PositionSource]
    POSITION_SOURCE_OPERATOR: _ClassVar[PositionSource]
    POSITION_SOURCE_IMAGE: _ClassVar[PositionSource]

class Action(int, metaclass=_enum_type_wrapper.EnumTypeWrapper):
    __slots__ = ()
    ACTION_UNSPECIFIED: _ClassVar[Action]
    ACTION_RAISED: _ClassVar[Action]
    ACTION_HIDDEN: _ClassVar[Action]
    ACTION_JOINED: _ClassVar[Action]
    ACTION_LOCATED: _ClassVar[Action]
    ACTION_ACKNOWLEDGED: _ClassVar[Action]
    ACTION_RESOLVED: _ClassVar[Action]
    ACTION_DISMISSED: _ClassVar[Action]
    ACTION_REOPENED: _ClassVar[Action]
    ACTION_LABELLED: _ClassVar[Action]
    ACTION_PLACED: _ClassVar[Action]
    ACTION_NOTED: _ClassVar[Action]
    ACTION_MERGED: _ClassVar[Action]
    ACTION_SPLIT: _ClassVar[Action]
ALARM_STATE_UNSPECIFIED: AlarmState
ALARM_STATE_OPEN: AlarmState
ALARM_STATE_ACKNOWLEDGED: AlarmState
ALARM_STATE_RESOLVED: AlarmState
ALARM_STATE_DISMISSED: AlarmState
ALARM_STATE_HIDDEN: AlarmState
ALARM_STATE_MERGED: AlarmState
LABEL_UNSPECIFIED: Label
LABEL_WILDFIRE: Label
LABEL_PLANNED_BURN: Label
LABEL_CHIMNEY: Label
LABEL_CLOUD_OR_FOG: Label
LABEL_OTHER: Label
POSITION_SOURCE_UNSPECIFIED: PositionSource
POSITION_SOURCE_TOWERS: PositionSource
POSITION_SOURCE_OPERATOR: PositionSource
POSITION_SOURCE_IMAGE: PositionSource
ACTION_UNSPECIFIED: Action
ACTION_RAISED: Action
ACTION_HIDDEN: Action
ACTION_JOINED: Action
ACTION_LOCATED: Action
ACTION_ACKNOWLEDGED: Action
ACTION_RESOLVED: Action
ACTION_DISMISSED: Action
ACTION_REOPENED: Action
ACTION_LABELLED: Action
ACTION_PLACED: Action
ACTION_NOTED: Action
ACTION_MERGED: Action
ACTION_SPLIT: Action

class Alarm(_message.Message):
    __slots__ = ("id", "revision", "state", "kind", "view", "frame", "box", "width", "height", "score", "capture_time", "raise_time", "late", "model_version", "evidence", "segmentation", "acknowledgement", "number", "label", "plumes", "position", "districts", "last_seen_time", "history", "merged_into", "hidden_by", "maybe_same_as")
    ID_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_TIME_FIELD_NUMBER: _ClassVar[int]
    RAISE_TIME_FIELD_NUMBER: _ClassVar[int]
    LATE_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    SEGMENTATION_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGEMENT_FIELD_NUMBER: _ClassVar[int]
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    PLUMES_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    DISTRICTS_FIELD_NUMBER: _ClassVar[int]
    LAST_SEEN_TIME_FIELD_NUMBER: _ClassVar[int]
    HISTORY_FIELD_NUMBER: _ClassVar[int]
    MERGED_INTO_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_BY_FIELD_NUMBER: _ClassVar[int]
    MAYBE_SAME_AS_FIELD_NUMBER: _ClassVar[int]
    id: str
    revision: int
    state: AlarmState
    kind: _events_pb2.Kind
    view: str
    frame: int
    box: _events_pb2.Box
    width: int
    height: int
    score: float
    capture_time: _timestamp_pb2.Timestamp
    raise_time: _timestamp_pb2.Timestamp
    late: bool
    model_version: str
    evidence: _containers.RepeatedScalarFieldContainer[str]
    segmentation: _quadtree_pb2.Segmentation
    acknowledgement: Acknowledgement
    number: int
    label: Label
    plumes: _containers.RepeatedCompositeFieldContainer[Plume]
    position: Position
    districts: _containers.RepeatedScalarFieldContainer[str]
    last_seen_time: _timestamp_pb2.Timestamp
    history: _containers.RepeatedCompositeFieldContainer[Change]
    merged_into: str
    hidden_by: str
    maybe_same_as: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, id: _Optional[str] = ..., revision: _Optional[int] = ..., state: _Optional[_Union[AlarmState, str]] = ..., kind: _Optional[_Union[_events_pb2.Kind, str]] = ..., view: _Optional[str] = ..., frame: _Optional[int] = ..., box: _Optional[_Union[_events_pb2.Box, _Mapping]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., score: _Optional[float] = ..., capture_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., raise_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., late: _Optional[bool] = ..., model_version: _Optional[str] = ..., evidence: _Optional[_Iterable[str]] = ..., segmentation: _Optional[_Union[_quadtree_pb2.Segmentation, _Mapping]] = ..., acknowledgement: _Optional[_Union[Acknowledgement, _Mapping]] = ..., number: _Optional[int] = ..., label: _Optional[_Union[Label, str]] = ..., plumes: _Optional[_Iterable[_Union[Plume, _Mapping]]] = ..., position: _Optional[_Union[Position, _Mapping]] = ..., districts: _Optional[_Iterable[str]] = ..., last_seen_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., history: _Optional[_Iterable[_Union[Change, _Mapping]]] = ..., merged_into: _Optional[str] = ..., hidden_by: _Optional[str] = ..., maybe_same_as: _Optional[_Iterable[str]] = ...) -> None: ...

class Plume(_message.Message):
    __slots__ = ("id", "view", "kind", "frame", "box", "width", "height", "score", "capture_time", "late", "model_version", "evidence", "bearing", "looks", "drifted")
    ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    FRAME_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    WIDTH_FIELD_NUMBER: _ClassVar[int]
    HEIGHT_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    CAPTURE_TIME_FIELD_NUMBER: _ClassVar[int]
    LATE_FIELD_NUMBER: _ClassVar[int]
    MODEL_VERSION_FIELD_NUMBER: _ClassVar[int]
    EVIDENCE_FIELD_NUMBER: _ClassVar[int]
    BEARING_FIELD_NUMBER: _ClassVar[int]
    LOOKS_FIELD_NUMBER: _ClassVar[int]
    DRIFTED_FIELD_NUMBER: _ClassVar[int]
    id: str
    view: str
    kind: _events_pb2.Kind
    frame: int
    box: _events_pb2.Box
    width: int
    height: int
    score: float
    capture_time: _timestamp_pb2.Timestamp
    late: bool
    model_version: str
    evidence: _containers.RepeatedScalarFieldContainer[str]
    bearing: Bearing
    looks: _containers.RepeatedCompositeFieldContainer[Look]
    drifted: bool
    def __init__(self, id: _Optional[str] = ..., view: _Optional[str] = ..., kind: _Optional[_Union[_events_pb2.Kind, str]] = ..., frame: _Optional[int] = ..., box: _Optional[_Union[_events_pb2.Box, _Mapping]] = ..., width: _Optional[int] = ..., height: _Optional[int] = ..., score: _Optional[float] = ..., capture_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., late: _Optional[bool] = ..., model_version: _Optional[str] = ..., evidence: _Optional[_Iterable[str]] = ..., bearing: _Optional[_Union[Bearing, _Mapping]] = ..., looks: _Optional[_Iterable[_Union[Look, _Mapping]]] = ..., drifted: _Optional[bool] = ...) -> None: ...

class Look(_message.Message):
    __slots__ = ("time", "box", "score")
    TIME_FIELD_NUMBER: _ClassVar[int]
    BOX_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    time: _timestamp_pb2.Timestamp
    box: _events_pb2.Box
    score: float
    def __init__(self, time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., box: _Optional[_Union[_events_pb2.Box, _Mapping]] = ..., score: _Optional[float] = ...) -> None: ...

class Bearing(_message.Message):
    __slots__ = ("azimuth_deg", "error_deg", "tower", "origin", "range_m")
    AZIMUTH_DEG_FIELD_NUMBER: _ClassVar[int]
    ERROR_DEG_FIELD_NUMBER: _ClassVar[int]
    TOWER_FIELD_NUMBER: _ClassVar[int]
    ORIGIN_FIELD_NUMBER: _ClassVar[int]
    RANGE_M_FIELD_NUMBER: _ClassVar[int]
    azimuth_deg: float
    error_deg: float
    tower: str
    origin: Point
    range_m: float
    def __init__(self, azimuth_deg: _Optional[float] = ..., error_deg: _Optional[float] = ..., tower: _Optional[str] = ..., origin: _Optional[_Union[Point, _Mapping]] = ..., range_m: _Optional[float] = ...) -> None: ...

class Point(_message.Message):
    __slots__ = ("latitude", "longitude")
    LATITUDE_FIELD_NUMBER: _ClassVar[int]
    LONGITUDE_FIELD_NUMBER: _ClassVar[int]
    latitude: float
    longitude: float
    def __init__(self, latitude: _Optional[float] = ..., longitude: _Optional[float] = ...) -> None: ...

class Position(_message.Message):
    __slots__ = ("latitude", "longitude", "error_m", "source", "towers")
    LATITUDE_FIELD_NUMBER: _ClassVar[int]
    LONGITUDE_FIELD_NUMBER: _ClassVar[int]
    ERROR_M_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    TOWERS_FIELD_NUMBER: _ClassVar[int]
    latitude: float
    longitude: float
    error_m: float
    source: PositionSource
    towers: int
    def __init__(self, latitude: _Optional[float] = ..., longitude: _Optional[float] = ..., error_m: _Optional[float] = ..., source: _Optional[_Union[PositionSource, str]] = ..., towers: _Optional[int] = ...) -> None: ...

class Change(_message.Message):
    __slots__ = ("time", "action", "operator", "note", "detail", "label", "position")
    TIME_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    OPERATOR_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    DETAIL_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    time: _timestamp_pb2.Timestamp
    action: Action
    operator: str
    note: str
    detail: str
    label: Label
    position: Position
    def __init__(self, time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., action: _Optional[_Union[Action, str]] = ..., operator: _Optional[str] = ..., note: _Optional[str] = ..., detail: _Optional[str] = ..., label: _Optional[_Union[Label, str]] = ..., position: _Optional[_Union[Position, _Mapping]] = ...) -> None: ...

class Acknowledgement(_message.Message):
    __slots__ = ("operator", "note", "time")
    OPERATOR_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    TIME_FIELD_NUMBER: _ClassVar[int]
    operator: str
    note: str
    time: _timestamp_pb2.Timestamp
    def __init__(self, operator: _Optional[str] = ..., note: _Optional[str] = ..., time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ...) -> None: ...

class ListAlarmsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "states", "view", "label", "district", "since", "until", "hidden_by")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    STATES_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    DISTRICT_FIELD_NUMBER: _ClassVar[int]
    SINCE_FIELD_NUMBER: _ClassVar[int]
    UNTIL_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_BY_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    states: _containers.RepeatedScalarFieldContainer[AlarmState]
    view: str
    label: Label
    district: str
    since: _timestamp_pb2.Timestamp
    until: _timestamp_pb2.Timestamp
    hidden_by: str
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., states: _Optional[_Iterable[_Union[AlarmState, str]]] = ..., view: _Optional[str] = ..., label: _Optional[_Union[Label, str]] = ..., district: _Optional[str] = ..., since: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., until: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., hidden_by: _Optional[str] = ...) -> None: ...

class ListAlarmsResponse(_message.Message):
    __slots__ = ("alarms", "next_page_token", "revision", "open_count", "acknowledged_count")
    ALARMS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    REVISION_FIELD_NUMBER: _ClassVar[int]
    OPEN_COUNT_FIELD_NUMBER: _ClassVar[int]
    ACKNOWLEDGED_COUNT_FIELD_NUMBER: _ClassVar[int]
    alarms: _containers.RepeatedCompositeFieldContainer[Alarm]
    next_page_token: str
    revision: int
    open_count: int
    acknowledged_count: int
    def __init__(self, alarms: _Optional[_Iterable[_Union[Alarm, _Mapping]]] = ..., next_page_token: _Optional[str] = ..., revision: _Optional[int] = ..., open_count: _Optional[int] = ..., acknowledged_count: _Optional[int] = ...) -> None: ...

class GetAlarmRequest(_message.Message):
    __slots__ = ("id", "plume")
    ID_FIELD_NUMBER: _ClassVar[int]
    PLUME_FIELD_NUMBER: _ClassVar[int]
    id: str
    plume: str
    def __init__(self, id: _Optional[str] = ..., plume: _Optional[str] = ...) -> None: ...

class GetAlarmResponse(_message.Message):
    __slots__ = ("alarm",)
    ALARM_FIELD_NUMBER: _ClassVar[int]
    alarm: Alarm
    def __init__(self, alarm: _Optional[_Union[Alarm, _Mapping]] = ...) -> None: ...

class AcknowledgeAlarmRequest(_message.Message):
    __slots__ = ("id", "note", "label")
    ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    id: str
    note: str
    label: Label
    def __init__(self, id: _Optional[str] = ..., note: _Optional[str] = ..., label: _Optional[_Union[Label, str]] = ...) -> None: ...

class AcknowledgeAlarmResponse(_message.Message):
    __slots__ = ("alarm",)
    ALARM_FIELD_NUMBER: _ClassVar[int]
    alarm: Alarm
    def __init__(self, alarm: _Optional[_Union[Alarm, _Mapping]] = ...) -> None: ...

class UpdateAlarmRequest(_message.Message):
    __slots__ = ("id", "note", "label", "state", "position")
    ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    LABEL_FIELD_NUMBER: _ClassVar[int]
    STATE_FIELD_NUMBER: _ClassVar[int]
    POSITION_FIELD_NUMBER: _ClassVar[int]
    id: str
    note: str
    label: Label
    state: AlarmState
    position: Position
    def __init__(self, id: _Optional[str] = ..., note: _Optional[str] = ..., label: _Optional[_Union[Label, str]] = ..., state: _Optional[_Union[AlarmState, str]] = ..., position: _Optional[_Union[Position, _Mapping]] = ...) -> None: ...

class UpdateAlarmResponse(_message.Message):
    __slots__ = ("alarm",)
    ALARM_FIELD_NUMBER: _ClassVar[int]
    alarm: Alarm
    def __init__(self, alarm: _Optional[_Union[Alarm, _Mapping]] = ...) -> None: ...

class MergeAlarmsRequest(_message.Message):
    __slots__ = ("id", "note", "other_id")
    ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    OTHER_ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    note: str
    other_id: str
    def __init__(self, id: _Optional[str] = ..., note: _Optional[str] = ..., other_id: _Optional[str] = ...) -> None: ...

class MergeAlarmsResponse(_message.Message):
    __slots__ = ("alarm",)
    ALARM_FIELD_NUMBER: _ClassVar[int]
    alarm: Alarm
    def __init__(self, alarm: _Optional[_Union[Alarm, _Mapping]] = ...) -> None: ...

class SplitAlarmRequest(_message.Message):
    __slots__ = ("id", "note", "plume")
    ID_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    PLUME_FIELD_NUMBER: _ClassVar[int]
    id: str
    note: str
    plume: str
    def __init__(self, id: _Optional[str] = ..., note: _Optional[str] = ..., plume: _Optional[str] = ...) -> None: ...

class SplitAlarmResponse(_message.Message):
    __slots__ = ("alarm",)
    ALARM_FIELD_NUMBER: _ClassVar[int]
    alarm: Alarm
    def __init__(self, alarm: _Optional[_Union[Alarm, _Mapping]] = ...) -> None: ...

class WatchAlarmsRequest(_message.Message):
    __slots__ = ("after_revision",)
    AFTER_REVISION_FIELD_NUMBER: _ClassVar[int]
    after_revision: int
    def __init__(self, after_revision: _Optional[int] = ...) -> None: ...

class WatchAlarmsResponse(_message.Message):
    __slots__ = ("alarm",)
    ALARM_FIELD_NUMBER: _ClassVar[int]
    alarm: Alarm
    def __init__(self, alarm: _Optional[_Union[Alarm, _Mapping]] = ...) -> None: ...

class GetEvidenceRequest(_message.Message):
    __slots__ = ("id", "name", "plume")
    ID_FIELD_NUMBER: _ClassVar[int]
    NAME_FIELD_NUMBER: _ClassVar[int]
    PLUME_FIELD_NUMBER: _ClassVar[int]
    id: str
    name: str
    plume: str
    def __init__(self, id: _Optional[str] = ..., name: _Optional[str] = ..., plume: _Optional[str] = ...) -> None: ...

class GetEvidenceResponse(_message.Message):
    __slots__ = ("content",)
    CONTENT_FIELD_NUMBER: _ClassVar[int]
    content: bytes
    def __init__(self, content: _Optional[bytes] = ...) -> None: ...

class Corner(_message.Message):
    __slots__ = ("x", "y")
    X_FIELD_NUMBER: _ClassVar[int]
    Y_FIELD_NUMBER: _ClassVar[int]
    x: float
    y: float
    def __init__(self, x: _Optional[float] = ..., y: _Optional[float] = ...) -> None: ...

class Exclusion(_message.Message):
    __slots__ = ("id", "view", "polygon", "note", "operator", "start_time", "end_time", "ended_by", "hidden_count")
    ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    POLYGON_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    OPERATOR_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    ENDED_BY_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_COUNT_FIELD_NUMBER: _ClassVar[int]
    id: str
    view: str
    polygon: _containers.RepeatedCompositeFieldContainer[Corner]
    note: str
    operator: str
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    ended_by: str
    hidden_count: int
    def __init__(self, id: _Optional[str] = ..., view: _Optional[str] = ..., polygon: _Optional[_Iterable[_Union[Corner, _Mapping]]] = ..., note: _Optional[str] = ..., operator: _Optional[str] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., ended_by: _Optional[str] = ..., hidden_count: _Optional[int] = ...) -> None: ...

class ListExclusionsRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "view", "show_ended")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    SHOW_ENDED_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    view: str
    show_ended: bool
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., view: _Optional[str] = ..., show_ended: _Optional[bool] = ...) -> None: ...

class ListExclusionsResponse(_message.Message):
    __slots__ = ("exclusions", "next_page_token")
    EXCLUSIONS_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    exclusions: _containers.RepeatedCompositeFieldContainer[Exclusion]
    next_page_token: str
    def __init__(self, exclusions: _Optional[_Iterable[_Union[Exclusion, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class CreateExclusionRequest(_message.Message):
    __slots__ = ("exclusion",)
    EXCLUSION_FIELD_NUMBER: _ClassVar[int]
    exclusion: Exclusion
    def __init__(self, exclusion: _Optional[_Union[Exclusion, _Mapping]] = ...) -> None: ...

class CreateExclusionResponse(_message.Message):
    __slots__ = ("exclusion",)
    EXCLUSION_FIELD_NUMBER: _ClassVar[int]
    exclusion: Exclusion
    def __init__(self, exclusion: _Optional[_Union[Exclusion, _Mapping]] = ...) -> None: ...

class DeleteExclusionRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class DeleteExclusionResponse(_message.Message):
    __slots__ = ("exclusion",)
    EXCLUSION_FIELD_NUMBER: _ClassVar[int]
    exclusion: Exclusion
    def __init__(self, exclusion: _Optional[_Union[Exclusion, _Mapping]] = ...) -> None: ...

class SuggestExclusionsRequest(_message.Message):
    __slots__ = ("view",)
    VIEW_FIELD_NUMBER: _ClassVar[int]
    view: str
    def __init__(self, view: _Optional[str] = ...) -> None: ...

class ExclusionSuggestion(_message.Message):
    __slots__ = ("view", "polygon", "alarm_ids")
    VIEW_FIELD_NUMBER: _ClassVar[int]
    POLYGON_FIELD_NUMBER: _ClassVar[int]
    ALARM_IDS_FIELD_NUMBER: _ClassVar[int]
    view: str
    polygon: _containers.RepeatedCompositeFieldContainer[Corner]
    alarm_ids: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, view: _Optional[str] = ..., polygon: _Optional[_Iterable[_Union[Corner, _Mapping]]] = ..., alarm_ids: _Optional[_Iterable[str]] = ...) -> None: ...

class SuggestExclusionsResponse(_message.Message):
    __slots__ = ("suggestions",)
    SUGGESTIONS_FIELD_NUMBER: _ClassVar[int]
    suggestions: _containers.RepeatedCompositeFieldContainer[ExclusionSuggestion]
    def __init__(self, suggestions: _Optional[_Iterable[_Union[ExclusionSuggestion, _Mapping]]] = ...) -> None: ...

class Sector(_message.Message):
    __slots__ = ("tower", "from_deg", "to_deg")
    TOWER_FIELD_NUMBER: _ClassVar[int]
    FROM_DEG_FIELD_NUMBER: _ClassVar[int]
    TO_DEG_FIELD_NUMBER: _ClassVar[int]
    tower: str
    from_deg: float
    to_deg: float
    def __init__(self, tower: _Optional[str] = ..., from_deg: _Optional[float] = ..., to_deg: _Optional[float] = ...) -> None: ...

class Silence(_message.Message):
    __slots__ = ("id", "view", "sector", "area", "note", "operator", "start_time", "end_time", "ended_by", "hidden_count")
    ID_FIELD_NUMBER: _ClassVar[int]
    VIEW_FIELD_NUMBER: _ClassVar[int]
    SECTOR_FIELD_NUMBER: _ClassVar[int]
    AREA_FIELD_NUMBER: _ClassVar[int]
    NOTE_FIELD_NUMBER: _ClassVar[int]
    OPERATOR_FIELD_NUMBER: _ClassVar[int]
    START_TIME_FIELD_NUMBER: _ClassVar[int]
    END_TIME_FIELD_NUMBER: _ClassVar[int]
    ENDED_BY_FIELD_NUMBER: _ClassVar[int]
    HIDDEN_COUNT_FIELD_NUMBER: _ClassVar[int]
    id: str
    view: str
    sector: Sector
    area: _containers.RepeatedCompositeFieldContainer[Point]
    note: str
    operator: str
    start_time: _timestamp_pb2.Timestamp
    end_time: _timestamp_pb2.Timestamp
    ended_by: str
    hidden_count: int
    def __init__(self, id: _Optional[str] = ..., view: _Optional[str] = ..., sector: _Optional[_Union[Sector, _Mapping]] = ..., area: _Optional[_Iterable[_Union[Point, _Mapping]]] = ..., note: _Optional[str] = ..., operator: _Optional[str] = ..., start_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., end_time: _Optional[_Union[datetime.datetime, _timestamp_pb2.Timestamp, _Mapping]] = ..., ended_by: _Optional[str] = ..., hidden_count: _Optional[int] = ...) -> None: ...

class ListSilencesRequest(_message.Message):
    __slots__ = ("page_size", "page_token", "show_ended")
    PAGE_SIZE_FIELD_NUMBER: _ClassVar[int]
    PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    SHOW_ENDED_FIELD_NUMBER: _ClassVar[int]
    page_size: int
    page_token: str
    show_ended: bool
    def __init__(self, page_size: _Optional[int] = ..., page_token: _Optional[str] = ..., show_ended: _Optional[bool] = ...) -> None: ...

class ListSilencesResponse(_message.Message):
    __slots__ = ("silences", "next_page_token")
    SILENCES_FIELD_NUMBER: _ClassVar[int]
    NEXT_PAGE_TOKEN_FIELD_NUMBER: _ClassVar[int]
    silences: _containers.RepeatedCompositeFieldContainer[Silence]
    next_page_token: str
    def __init__(self, silences: _Optional[_Iterable[_Union[Silence, _Mapping]]] = ..., next_page_token: _Optional[str] = ...) -> None: ...

class CreateSilenceRequest(_message.Message):
    __slots__ = ("silence",)
    SILENCE_FIELD_NUMBER: _ClassVar[int]
    silence: Silence
    def __init__(self, silence: _Optional[_Union[Silence, _Mapping]] = ...) -> None: ...

class CreateSilenceResponse(_message.Message):
    __slots__ = ("silence",)
    SILENCE_FIELD_NUMBER: _ClassVar[int]
    silence: Silence
    def __init__(self, silence: _Optional[_Union[Silence, _Mapping]] = ...) -> None: ...

class DeleteSilenceRequest(_message.Message):
    __slots__ = ("id",)
    ID_FIELD_NUMBER: _ClassVar[int]
    id: str
    def __init__(self, id: _Optional[str] = ...) -> None: ...

class DeleteSilenceResponse(_message.Message):
    __slots__ = ("silence",)
    SILENCE_FIELD_NUMBER: _ClassVar[int]
    silence: Silence
    def __init__(self, silence: _Optional[_Union[Silence, _Mapping]] = ...) -> None: ...

class AlarmEvent(_message.Message):
    __slots__ = ("alarm_id", "picture_key")
    ALARM_ID_FIELD_NUMBER: _ClassVar[int]
    PICTURE_KEY_FIELD_NUMBER: _ClassVar[int]
    alarm_id: str
    picture_key: str
    def __init__(self, alarm_id: _Optional[str] = ..., picture_key: _Optional[str] = ...) -> None: ...

class SegmentationEvent(_message.Message):
    __slots__ = ("alarm_id", "segmentation", "report")
    ALARM_ID_FIELD_NUMBER: _ClassVar[int]
    SEGMENTATION_FIELD_NUMBER: _ClassVar[int]
    REPORT_FIELD_NUMBER: _ClassVar[int]
    alarm_id: str
    segmentation: _quadtree_pb2.Segmentation
    report: Alarm
    def __init__(self, alarm_id: _Optional[str] = ..., segmentation: _Optional[_Union[_quadtree_pb2.Segmentation, _Mapping]] = ..., report: _Optional[_Union[Alarm, _Mapping]] = ...) -> None: ...
