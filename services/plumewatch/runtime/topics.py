"""Every topic. One service consumes each, and its replicas share the keys."""

from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from google.protobuf.message import Message

from plumewatch.v1.alarms_pb2 import AlarmEvent, SegmentationEvent
from plumewatch.v1.events_pb2 import DeadLetter, FrameEvent, KeyframeEvent, VerdictEvent
from plumewatch.v1.ingest_pb2 import ViewReport

E = TypeVar("E", bound=Message)
LATE_AFTER_S = 120
"""A keyframe that was captured longer ago is late, and gives way to live ones."""


@dataclass(frozen=True)
class Topic(Generic[E]):
    name: str
    event: type[E]
    expendable: bool = False
    """A full queue drops its oldest events, where another would refuse new ones."""


FRAMES = Topic("frames", FrameEvent)
KEYFRAMES = Topic("keyframes", KeyframeEvent)
LATE_KEYFRAMES = Topic("late-keyframes", KeyframeEvent, expendable=True)
VERDICTS = Topic("verdicts", VerdictEvent)
ALARMS = Topic("alarms", AlarmEvent)
SEGMENTATIONS = Topic("segmentations", SegmentationEvent)
VIEW_REPORTS = Topic("view-reports", ViewReport, expendable=True)
DEAD_LETTERS = Topic("dead-letters", DeadLetter)

_WORK: list[Topic[Any]] = [FRAMES, KEYFRAMES, LATE_KEYFRAMES, VERDICTS, ALARMS, SEGMENTATIONS]
TOPICS = {topic.name: topic for topic in [*_WORK, VIEW_REPORTS, DEAD_LETTERS]}
