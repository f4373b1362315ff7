"""What the tests of the services share: simulated footage, made-up verdicts and a few helpers."""

from datetime import UTC, datetime
from functools import cache

import grpc
import pytest

from plumewatch.alarm_manager.rules import Rule
from plumewatch.runtime.messages import box_message
from plumewatch.simulator.recording import render_jpeg
from plumewatch.simulator.scene import Scene
from plumewatch.v1.events_pb2 import KIND_SMOKE, KeyframeEvent, Picture, VerdictEvent

SIZE_WH = (640, 360)
FIRE = Scene(seed=0, size_wh=SIZE_WH, ignition_s=240)
CLEAR = Scene(seed=0, size_wh=SIZE_WH)
# A whole number of hours, so that a replay picks the backgrounds that `detect` does.
LONG_AGO_S = 1_700_002_800
RULE = Rule(in_a_row=3, alarm=0.6, alarm_without_past=0.6, alarm_alone=0.9, follow=0.3)


@cache
def stills(scene, count=12):
    """One a minute."""
    return [render_jpeg(scene, 60 * minute) for minute in range(count)]


def push(client, camera, pictures):
    for minute, picture in enumerate(pictures):
        client.push_frame(camera, picture, datetime.fromtimestamp(LONG_AGO_S + 60 * minute, UTC))


def verdict(minute, *boxes, view="ridge/main", score=0.8, late=False):
    picture = Picture(key=f"working/{minute}.picture", time_s=LONG_AGO_S + 60 * minute)
    name = f"{view.replace('/', '-')}-{minute}"
    keyframe = KeyframeEvent(id=name, view=view, frame=minute, picture=picture)
    event = VerdictEvent(keyframe=keyframe, width=640, height=360, model_version="v1", late=late)
    for box in boxes:
        event.candidates.add(
            box=box_message(box), kind=KIND_SMOKE, detector_score=score, verifier_score=score
        )
    return event


def refused(call, *arguments, code="INVALID_ARGUMENT", **options):
    """The cause that the server gives."""
    with pytest.raises(grpc.RpcError) as caught:
        call(*arguments, **options)
    assert caught.value.code().name == code, caught.value.details()
    return caught.value.details()


class Published:
    """Takes the place of the bus where a test only needs to see what was sent."""

    def __init__(self):
        self.events = []

    def publish(self, topic, key, event):
        self.events.append(event)
