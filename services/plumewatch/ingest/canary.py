"""Starts the canary: the keyframes of a simulated fire, stored and published like any others."""

import time
import uuid
from collections.abc import Callable
from functools import cache
from threading import Event

from plumewatch.runtime.bus import Bus
from plumewatch.runtime.canary import canary_view
from plumewatch.runtime.metrics import counter
from plumewatch.runtime.service import Worker, every
from plumewatch.runtime.store import WORKING, MediaStore
from plumewatch.runtime.topics import KEYFRAMES
from plumewatch.simulator.recording import render_jpeg
from plumewatch.simulator.scene import Scene
from plumewatch.v1.events_pb2 import KeyframeEvent, Picture

# The smallest size at which the detector makes one pass, and a fire that nobody could miss.
_SEED, _SIZE_WH = 2, (288, 224)
# Seconds from ignition. The past is only stored; each moment of the fire is judged.
_PAST_S = (-180, -120, -60, 60, 120, 180, 240)
_FIRE_S = (300, 310, 320, 330, 340)
_LOOK_S = 2.0
_SENT = counter("canaries_sent", "Simulated fires that this replica sent down the pipeline.")


def canary_sender(
    interval_s: float, store: MediaStore, bus: Bus, owns: Callable[[str], bool]
) -> Worker:
    """One replica owns any key, so one sends. An interval of 0 turns the canary off."""
    due_s = time.monotonic()

    def send_if_due(_: Event) -> None:
        nonlocal due_s
        if time.monotonic() >= due_s and owns("canary"):
            send_canary(store, bus, time.time())
            due_s = time.monotonic() + interval_s

    return every(_LOOK_S, send_if_due) if interval_s else lambda _: None


def send_canary(store: MediaStore, bus: Bus, now_s: float) -> None:
    pictures = []
    for number, (scene_s, jpeg) in enumerate(_footage().items()):
        # The fire's frames are a second apart, so that all of them are live.
        age_s = (
            len(_PAST_S) + len(_FIRE_S) - 1 - number if scene_s in _FIRE_S else 900 - 60 * number
        )
        # Each run writes over the last, so the canary fills no disk.
        pictures.append(Picture(key=f"{WORKING}/canary-{number}.picture", time_s=now_s - age_s))
        store.put(pictures[-1].key, jpeg)
    view, past = canary_view(now_s), pictures[: len(_PAST_S)]
    for frame, picture in enumerate(pictures[len(_PAST_S) :]):
        event = KeyframeEvent(id=uuid.uuid4().hex, view=view, frame=frame)
        event.picture.CopyFrom(picture)
        event.history.extend(past)
        bus.publish(KEYFRAMES, view, event)
    _SENT.inc()


@cache
def _footage() -> dict[int, bytes]:
    scene = Scene(_SEED, _SIZE_WH, ignition_s=0)
    return {time_s: render_jpeg(scene, time_s) for time_s in (*_PAST_S, *_FIRE_S)}
