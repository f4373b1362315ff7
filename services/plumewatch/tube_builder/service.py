"""The tube builder service: a verdict for every keyframe, live ones first."""

import time
from functools import partial

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.inference.priority import SpareInference
from plumewatch.runtime.bus import Bus
from plumewatch.runtime.metrics import counter
from plumewatch.runtime.service import Service
from plumewatch.runtime.store import MediaStore
from plumewatch.runtime.topics import KEYFRAMES, LATE_KEYFRAMES, VERDICTS
from plumewatch.tube_builder.judge import Judge
from plumewatch.tube_builder.verify import Stages, TubeApi
from plumewatch.v1 import tubes_pb2
from plumewatch.v1.events_pb2 import KeyframeEvent
from plumewatch.v1.tubes_pb2_grpc import add_TubeServiceServicer_to_server

LATE_AFTER_S = 120
_VERDICTS = counter("verdicts", "Keyframes judged.", "lane")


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

    def judge_live(event: KeyframeEvent) -> None:
        if time.time() - event.picture.time_s > LATE_AFTER_S:
            bus.publish(LATE_KEYFRAMES, event.view, event)
            return
        with spare.held_back():
            verdict = live_judge.judge(event)
        bus.publish(VERDICTS, event.view, verdict)
        _VERDICTS.labels("live").inc()

    def judge_late(event: KeyframeEvent) -> None:
        verdict = late_judge.judge(event)
        verdict.late = True
        bus.publish(VERDICTS, event.view, verdict)
        _VERDICTS.labels("late").inc()

    return Service(
        tubes_pb2.DESCRIPTOR,
        partial(add_TubeServiceServicer_to_server, TubeApi(stages)),
        workers={
            "keyframes": partial(bus.consume, KEYFRAMES, judge_live),
            "late keyframes": partial(bus.consume, LATE_KEYFRAMES, judge_late),
        },
        calls_at_once={"Verify": max_calls},
    )
