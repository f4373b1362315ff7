"""Gives each new alarm its evidence and asks for its masks, so that the alarm waits for neither."""

import time
from threading import Event

import structlog

from plumewatch.alarm_manager.confirmation import Sighting
from plumewatch.alarm_manager.evidence import annotated_jpeg, looping_gif
from plumewatch.alarm_manager.records import Records
from plumewatch.errors import InputError
from plumewatch.media.pictures import decode_picture
from plumewatch.runtime.bus import RETRY_S, Bus
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.messages import KIND_NAMES, box_tuple
from plumewatch.runtime.store import MediaStore, evidence_key
from plumewatch.runtime.topics import ALARMS
from plumewatch.v1.alarms_pb2 import Alarm, AlarmEvent
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch.vision.encoding import jpeg

_KEYFRAME = "keyframe.jpg"
log = structlog.get_logger(__name__)


def follow_up(records: Records, store: MediaStore, bus: Bus, stop: Event) -> None:
    while not stop.is_set() and (claimed := records.claim_follow_up()):
        alarm, verdict = claimed
        try:
            if not alarm.evidence:
                records.set_evidence(alarm.id, _store_evidence(store, alarm, verdict))
            event = AlarmEvent(alarm_id=alarm.id, picture_key=evidence_key(alarm.id, _KEYFRAME))
            bus.publish(ALARMS, alarm.view, event)
        except Unavailable:
            records.put_off_follow_up(alarm.id, time.time() + RETRY_S)
            raise
        except (FileNotFoundError, InputError):
            log.error("the alarm has no evidence: its frame expired or is damaged", id=alarm.id)
            records.put_off_follow_up(alarm.id, None)


def _store_evidence(store: MediaStore, alarm: Alarm, verdict: VerdictEvent) -> list[str]:
    sighting = Sighting(verdict, box_tuple(alarm.box), KIND_NAMES[alarm.kind], alarm.score)
    files = {
        _KEYFRAME: jpeg(decode_picture(store.get(verdict.keyframe.picture.key))),
        "annotated.jpg": annotated_jpeg(store, sighting),
        "loop.gif": looping_gif(store, sighting),
    }
    for name, content in files.items():
        store.put(evidence_key(alarm.id, name), content)
    return list(files)
