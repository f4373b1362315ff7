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

# The largest size that the detector takes in one pass, and a fire that nobody could miss.
_SEED, _SIZE_WH = 0, (288, 224)
# For each picture, how long ago it is said to be taken, and how long its fire has then burned.
# The past is only stored. Each picture of the present is judged.
_PAST_S = {700: -180, 560: -120, 420: -60, 20: 200, 15: 500, 10: 900}
_PRESENT_S = {4: 1500, 3: 1510, 2: 1520, 1: 1530, 0: 1540}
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
    pictures = {}
    for age_s, jpeg in _footage().items():
        # Each run writes over the last, so the canary fills no disk.
        pictures[age_s] = Picture(key=f"{WORKING}/canary-{age_s}.picture", time_s=now_s - age_s)
        store.put(pictures[age_s].key, jpeg)
    view, past = canary_view(now_s), [pictures[age_s] for age_s in _PAST_S]
    for age_s in _PRESENT_S:
        event = KeyframeEvent(id=uuid.uuid4().hex, view=view, picture=pictures[age_s], history=past)
        bus.publish(KEYFRAMES, view, event)
    _SENT.inc()


@cache
def _footage() -> dict[int, bytes]:
    scene = Scene(_SEED, _SIZE_WH, ignition_s=0)
    moments = _PAST_S | _PRESENT_S
    return {age_s: render_jpeg(scene, burned_s) for age_s, burned_s in moments.items()}
