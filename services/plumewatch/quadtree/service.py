"""The quad-tree service: `Segment`, and the masks of alarms."""

import hashlib
import time
from functools import partial

import grpc

from plumewatch.errors import InputError
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.media.stills import decode_still
from plumewatch.quadtree.drone_tags import NoPose, read_pose
from plumewatch.quadtree.replies import EVENT_BYTES, REPLY_BYTES, as_message
from plumewatch.quadtree.segmenter import Segmentation, Segmenter
from plumewatch.runtime.access import Permission, current_caller, needs
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.messages import KINDS, box_message, timestamp
from plumewatch.runtime.service import Service
from plumewatch.runtime.store import MediaStore, evidence_key
from plumewatch.runtime.topics import ALARMS, SEGMENTATIONS
from plumewatch.v1 import quadtree_pb2 as api
from plumewatch.v1.alarms_pb2 import Alarm, AlarmEvent, SegmentationEvent
from plumewatch.v1.quadtree_pb2_grpc import (
    QuadTreeServiceServicer,
    add_QuadTreeServiceServicer_to_server,
)
from plumewatch.vision.arrays import Image
from plumewatch.vision.boxes import scaled
from plumewatch.vision.drawing import with_box
from plumewatch.vision.encoding import jpeg
from plumewatch.vision.ground import CameraPose
from plumewatch.vision.resizing import resize, size_of

_EVIDENCE_SIDE = 4096
_POSE_FIELDS = ("latitude", "longitude", "height_m", "azimuth_deg", "pitch_deg", "fov_deg")


def quadtree_service(
    bundle: Bundle, inference: Inference, store: MediaStore, bus: Bus, max_calls: int
) -> Service:
    quadtree = QuadTree(bundle, inference, store, bus)
    return Service(
        api.DESCRIPTOR,
        partial(add_QuadTreeServiceServicer_to_server, quadtree),
        workers={"masks": partial(bus.consume, ALARMS, quadtree.segment_alarm)},
        calls_at_once={"Segment": max_calls},
    )


class QuadTree(QuadTreeServiceServicer):
    def __init__(self, bundle: Bundle, inference: Inference, store: MediaStore, bus: Bus) -> None:
        self._segmenter, self._version = Segmenter(inference, bundle), bundle.version
        self._store, self._bus = store, bus

    @needs(Permission.INFER)
    def Segment(
        self, request: api.SegmentRequest, context: grpc.ServicerContext
    ) -> api.SegmentResponse:
        if request.report_alarm:
            current_caller().require(Permission.REPORT)
        reply, data = api.SegmentResponse(), request.image
        pose = _given_pose(request.pose) if request.HasField("pose") else None
        try:
            image = decode_still(data)
            pose = pose or read_pose(data, size_of(image))
        except InputError as error:
            raise InputError(f"image: {error}") from None
        except NoPose as reason:
            reply.no_position = str(reason)
        found = self._segmenter.segment(image)
        reply.segmentation.CopyFrom(as_message(found, pose, self._version, REPLY_BYTES))
        if request.report_alarm and found.regions:
            reply.alarm_id = hashlib.sha256(data).hexdigest()[:32]
            self._publish(reply.alarm_id, found, pose, self._report(reply.alarm_id, image, found))
        return reply

    def segment_alarm(self, event: AlarmEvent) -> None:
        image = decode_still(self._store.get(event.picture_key))
        self._publish(event.alarm_id, self._segmenter.segment(image))

    def _publish(
        self,
        alarm_id: str,
        found: Segmentation,
        pose: CameraPose | None = None,
        report: Alarm | None = None,
    ) -> None:
        message = as_message(found, pose, self._version, EVENT_BYTES)
        event = SegmentationEvent(alarm_id=alarm_id, segmentation=message, report=report)
        self._bus.publish(SEGMENTATIONS, alarm_id, event)

    def _report(self, alarm_id: str, image: Image, found: Segmentation) -> Alarm:
        """Stores the evidence. The alarm is for the largest fire or, with none, the most smoke."""
        region, (width, height) = found.regions[0], found.size_wh
        scale = min(1, _EVIDENCE_SIDE / max(width, height))
        small = resize(image, (max(1, round(width * scale)), max(1, round(height * scale))))
        boxed = with_box(small, scaled(region.box, scale, scale), region.kind)
        pictures = {"keyframe.jpg": small, "annotated.jpg": boxed}
        for name, picture in pictures.items():
            self._store.put(evidence_key(alarm_id, name), jpeg(picture))
        return Alarm(
            id=alarm_id,
            kind=KINDS[region.kind],
            box=box_message(region.box),
            width=width,
            height=height,
            score=region.score,
            capture_time=timestamp(time.time()),
            model_version=self._version,
            evidence=list(pictures),
        )


def _given_pose(pose: api.CameraPose) -> CameraPose:
    if missing := [name for name in _POSE_FIELDS if not pose.HasField(name)]:
        raise InputError(f"pose lacks {', '.join(missing)}")
    position = pose.latitude, pose.longitude, pose.height_m
    try:
        return CameraPose(*position, pose.azimuth_deg, pose.pitch_deg, pose.roll_deg, pose.fov_deg)
    except ValueError as error:
        raise InputError(f"pose: {error}") from None
