"""The tube builder service: a verdict for every keyframe, live ones first."""

import time
from functools import partial

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.inference.priority import SpareInference
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.canary import is_canary
from plumewatch.runtime.metrics import counter, start_at_zero, timer
from plumewatch.runtime.service import Service
from plumewatch.runtime.store import MediaStore
from plumewatch.runtime.topics import KEYFRAMES, LATE_AFTER_S, LATE_KEYFRAMES, VERDICTS
from plumewatch.tube_builder.judge import Judge
from plumewatch.tube_builder.verify import Stages, TubeApi
from plumewatch.v1 import tubes_pb2
from plumewatch.v1.events_pb2 import KeyframeEvent, VerdictEvent
from plumewatch.v1.tubes_pb2_grpc import add_TubeServiceServicer_to_server

_VERDICTS = counter("verdicts", "Keyframes judged.", "lane")
_CANDIDATES = counter("candidates", "Candidates that the detector found in cameras' keyframes.")
_AGE = timer("capture_to_verdict_seconds", "From a live keyframe's capture to its verdict.")


def tube_builder_service(
    bundle: Bundle,
    inference: Inference,
    spare: SpareInference,
    store: MediaStore,
    bus: Bus,
    stages: Stages,
    max_calls: int,
) -> Service:
    live_judge, late_judge = Judge(inference, store, bundle), Judge(spare, store, bundle)

    start_at_zero(_VERDICTS, ("live", "late", "canary"))

    def judge_live(event: KeyframeEvent) -> None:
        if time.time() - event.picture.time_s > LATE_AFTER_S:
            # A late canary has already failed, and must not add to the backlog.
            if not is_canary(event.view):
                bus.publish(LATE_KEYFRAMES, event.view, event)
            return
        with spare.held_back():
            verdict = live_judge.judge(event)
        publish(verdict, "canary" if is_canary(event.view) else "live")

    def judge_late(event: KeyframeEvent) -> None:
        verdict = late_judge.judge(event)
        verdict.late = True
        publish(verdict, "late")

    def publish(verdict: VerdictEvent, lane: str) -> None:
        bus.publish(VERDICTS, verdict.keyframe.view, verdict)
        _VERDICTS.labels(lane).inc()
        if lane != "canary":
            _CANDIDATES.inc(len(verdict.candidates))
        if lane == "live":
            _AGE.observe(time.time() - verdict.keyframe.picture.time_s)

    return Service(
        tubes_pb2.DESCRIPTOR,
        partial(add_TubeServiceServicer_to_server, TubeApi(stages)),
        workers={
            "keyframes": partial(bus.consume, KEYFRAMES, judge_live),
            "late keyframes": partial(bus.consume, LATE_KEYFRAMES, judge_late),
        },
        calls_at_once={"Verify": max_calls},
    )
