"""`Verify`: runs the whole pipeline on an upload, and explains the outcome."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import grpc

from plumewatch.errors import InputError
from plumewatch.inference.caller import time_left
from plumewatch.media.frames import Frame, Report
from plumewatch.media.pictures import decode_preview
from plumewatch.runtime.access import Permission, needs
from plumewatch.runtime.messages import box_tuple, duration
from plumewatch.tube_builder.uploads import uploaded_frames
from plumewatch.v1 import tubes_pb2 as api
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch.v1.tubes_pb2_grpc import TubeServiceServicer
from plumewatch.vision.arrays import Box
from plumewatch.vision.boxes import area, intersection

# In grey levels. Below this spread, a picture shows nothing to judge.
_LEAST_CONTRAST = 4.0


@dataclass(frozen=True)
class Stages:
    """The steps that belong to other services. The wiring supplies them."""

    verdicts: Callable[[Iterable[Frame], Report], Iterator[VerdictEvent]]
    fires: Callable[[list[VerdictEvent]], list[api.ConfirmedFire]]
    keyframes_to_confirm: int


class TubeApi(TubeServiceServicer):
    def __init__(self, stages: Stages) -> None:
        self._stages = stages

    @needs(Permission.INFER)
    def Verify(
        self, request: api.VerifyRequest, context: grpc.ServicerContext
    ) -> api.VerifyResponse:
        box = box_tuple(request.box) if request.HasField("box") else None
        if box and not (all(map(math.isfinite, box)) and area(box) > 0):
            raise InputError("box must have x1 below x2 and y1 below y2, in pixels")
        problems: list[str] = []
        contrasts: list[float] = []

        def measured(frames: Iterable[Frame]) -> Iterator[Frame]:
            for frame in frames:
                time_left()
                if max(contrasts, default=0) < _LEAST_CONTRAST:
                    contrasts.append(float(decode_preview(frame.picture)[0].std()))
                yield frame

        with uploaded_frames(request, problems.append) as frames:
            judged = self._stages.verdicts(measured(frames), problems.append)
            verdicts = [_within(box, verdict) if box else verdict for verdict in judged]
        if not verdicts:
            raise InputError(problems[0] if problems else "it holds no frame")

        reply = api.VerifyResponse(
            fires=self._stages.fires(verdicts), model_version=verdicts[0].model_version
        )
        for verdict in verdicts:
            frame, time_s = verdict.keyframe.frame, verdict.keyframe.picture.time_s
            reply.keyframes.add(frame=frame, time=duration(time_s), candidates=verdict.candidates)
        if reply.fires:
            reply.verdict = api.VERDICT_SMOKE
        else:
            reply.reason = self._doubt(verdicts, problems, max(contrasts))
            reply.verdict = api.VERDICT_INCONCLUSIVE if reply.reason else api.VERDICT_CLEAR
        return reply

    def _doubt(self, verdicts: list[VerdictEvent], problems: list[str], contrast: float) -> str:
        """Why finding no fire does not show that there is none."""
        if problems:
            return f"part of the footage could not be judged: {problems[0]}"
        if contrast < _LEAST_CONTRAST:
            return "the picture is too dark or too blank to judge"
        if len(verdicts) < (needed := max(2, self._stages.keyframes_to_confirm)):
            return f"too short to confirm a fire, which takes {needed} keyframes"
        moved = [verdict for verdict in verdicts if verdict.keyframe.moved]
        if len(moved) > len(verdicts) / 2 and any(verdict.candidates for verdict in moved):
            return "something looks like smoke, but the camera moves too much to confirm it"
        return ""


def _within(box: Box, verdict: VerdictEvent) -> VerdictEvent:
    if not area(intersection(box, (0, 0, verdict.width, verdict.height))):
        raise InputError(f"box lies outside the {verdict.width}x{verdict.height} frame")
    kept = [each for each in verdict.candidates if area(intersection(box, box_tuple(each.box)))]
    narrowed = VerdictEvent()
    narrowed.CopyFrom(verdict)
    del narrowed.candidates[:]
    narrowed.candidates.extend(kept)
    return narrowed
