"""Gives each new plume its evidence and asks for its masks, so that no alarm waits for either."""

from contextlib import suppress
from threading import Event
from typing import Any

import structlog
from sqlalchemy import ColumnElement, Row, select, update

from plumewatch.alarm_manager.confirmation import Sighting
from plumewatch.alarm_manager.evidence import annotated_jpeg, looping_gif
from plumewatch.alarm_manager.ledger import Ledger
from plumewatch.alarm_manager.plumes import plume_of
from plumewatch.alarm_manager.records import Records
from plumewatch.alarm_manager.tables import plumes
from plumewatch.errors import InputError
from plumewatch.media.pictures import decode_picture
from plumewatch.runtime.bus import RETRY_S, Bus
from plumewatch.runtime.faults import NotFound, Unavailable
from plumewatch.runtime.messages import KIND_NAMES, box_tuple
from plumewatch.runtime.store import MediaStore, evidence_key
from plumewatch.runtime.topics import ALARMS
from plumewatch.v1.alarms_pb2 import ALARM_STATE_HIDDEN, Alarm, AlarmEvent, Plume
from plumewatch.v1.events_pb2 import Picture, VerdictEvent
from plumewatch.vision.encoding import jpeg

PICTURES = ("keyframe.jpg", "annotated.jpg", "loop.gif")
SEQUENCE = tuple(f"{number}.picture" for number in range(24))
_FIRST_RETRY_S = 60
_SEQUENCES_AN_ALARM = 4
log = structlog.get_logger(__name__)


def sequence_of(plume_id: str, verdict: VerdictEvent) -> dict[str, Picture]:
    """The whole frames up to the confirming one, which `export` needs, by their evidence keys."""
    frames = [*verdict.keyframe.history, verdict.keyframe.picture][-len(SEQUENCE) :]
    keys = (evidence_key(plume_id, name) for name in SEQUENCE)
    return dict(zip(keys, frames, strict=False))


class FollowUp:
    def __init__(self, ledger: Ledger, store: MediaStore, bus: Bus) -> None:
        self._ledger, self._store, self._bus = ledger, store, bus
        self._records = Records(ledger.database)

    def run(self, stop: Event) -> None:
        while not stop.is_set() and (row := self.claim()):
            try:
                is_done = self._see_to(row)
            except Unavailable:
                self._set(row.id, follow_up_s=self._ledger.clock() + RETRY_S)
                raise
            except (FileNotFoundError, InputError):
                log.error("the alarm has no evidence: its frame expired or is damaged", id=row.id)
                is_done = True
            except NotFound:
                continue  # it has just moved to another alarm
            if is_done:
                self._set(row.id, follow_up_s=None)

    def claim(self) -> Row[*tuple[Any, ...]] | None:
        """A plume that may lack something. Each claim puts the next off for twice as long."""
        now_s = self._ledger.clock()
        due = select(plumes).where(plumes.c.follow_up_s <= now_s)
        for row in self._records.rows(
            due.order_by(plumes.c.follow_up_s, plumes.c.created_s).limit(1)
        ):
            next_s = now_s + max(_FIRST_RETRY_S, now_s - row.created_s)
            if self._set(row.id, plumes.c.follow_up_s == row.follow_up_s, follow_up_s=next_s):
                return row
        return None

    def _see_to(self, row: Row[*tuple[Any, ...]]) -> bool:
        """Whether it is done with."""
        alarm = self._records.get(row.alarm_id)
        plume = plume_of(alarm, row.id)
        if not row.verdict:
            # A reported image came with its evidence, which only wants counting.
            keys = (evidence_key(plume.id, name) for name in plume.evidence)
            self._set(plume.id, picture_bytes=sum(len(self._store.get(key)) for key in keys))
            return True
        verdict = VerdictEvent.FromString(row.verdict)
        if not plume.evidence:
            self._keep_pictures(plume, verdict)
        if not row.sequence_bytes and _is_worth_a_sequence(alarm, plume):
            self._keep_sequence(plume, verdict)
        if row.segmentation is None:
            event = AlarmEvent(alarm_id=plume.id, picture_key=evidence_key(plume.id, PICTURES[0]))
            self._bus.publish(ALARMS, plume.view, event)
        return row.segmentation is not None

    def _keep_pictures(self, plume: Plume, verdict: VerdictEvent) -> None:
        sighting = Sighting(verdict, box_tuple(plume.box), KIND_NAMES[plume.kind], plume.score)
        contents = (
            jpeg(decode_picture(self._store.get(verdict.keyframe.picture.key))),
            annotated_jpeg(self._store, sighting),
            looping_gif(self._store, sighting),
        )
        self._set(plume.id, picture_bytes=sum(map(len, contents)))
        for name, content in zip(PICTURES, contents, strict=True):
            self._store.put(evidence_key(plume.id, name), content)
        set_evidence(self._ledger, plume.id, PICTURES)

    def _keep_sequence(self, plume: Plume, verdict: VerdictEvent) -> None:
        size = 0
        for key, frame in sequence_of(plume.id, verdict).items():
            with suppress(FileNotFoundError):
                self._store.put(key, content := self._store.get(frame.key))
                size += len(content)
        self._set(plume.id, sequence_bytes=size)

    def _set(self, plume_id: str, *only_if: ColumnElement[bool], **values: Any) -> bool:
        with self._ledger.database.transaction() as connection:
            change = update(plumes).where(plumes.c.id == plume_id, *only_if)
            return bool(connection.execute(change, values).rowcount)


def set_evidence(ledger: Ledger, plume_id: str, names: tuple[str, ...]) -> None:
    with ledger.changing() as draft:
        if alarm := draft.of_plume(plume_id):
            plume_of(alarm, plume_id).evidence[:] = names
            alarm.evidence[:] = alarm.plumes[0].evidence
            if names:
                draft.revise(alarm)


def _is_worth_a_sequence(alarm: Alarm, plume: Plume) -> bool:
    is_early = any(each.id == plume.id for each in alarm.plumes[:_SEQUENCES_AN_ALARM])
    return is_early and not plume.drifted and alarm.state != ALARM_STATE_HIDDEN
