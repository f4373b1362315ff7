"""Labelled alarms as sequences that `plumewatch train` reads. docs/training.md has the format."""

import hashlib
import json
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path
from statistics import median
from typing import Any

from sqlalchemy import select

from plumewatch.alarm_manager.follow_up import sequence_of
from plumewatch.alarm_manager.names import BURNING, LABEL_NAMES, STATES
from plumewatch.alarm_manager.records import Records
from plumewatch.alarm_manager.tables import plumes
from plumewatch.errors import InputError
from plumewatch.media.pictures import decode_picture
from plumewatch.runtime.messages import box_tuple, seconds
from plumewatch.runtime.store import ListableStore, evidence_key
from plumewatch.v1.alarms_pb2 import Alarm, ListAlarmsRequest, Plume
from plumewatch.v1.events_pb2 import Picture, VerdictEvent
from plumewatch.vision.boxes import whole_pixels
from plumewatch.vision.encoding import jpeg

# Smoke may have been there for this long before it was first detected.
_UNSEEN_S = 10 * 60
_VAL_SHARE = 0.2


class Exporter:
    def __init__(self, records: Records, store: ListableStore, folder: Path) -> None:
        self._records, self._store, self._folder = records, store, folder
        self.left_out: Counter[str] = Counter()
        """Plumes of labelled alarms, by the reason."""

    def run(self) -> list[dict[str, Any]]:
        """Writes the frames and sequences.jsonl, and returns its rows."""
        states = [state for name, state in STATES.items() if name != "merged"]
        labelled: list[tuple[Alarm, Plume]] = []
        smoky: dict[str, list[tuple[str, float, float]]] = {}
        for alarm in self._records.all(ListAlarmsRequest(states=states)):
            for plume in alarm.plumes:
                if alarm.label and plume.view and not plume.drifted:
                    labelled.append((alarm, plume))
                if _may_burn(alarm):
                    span = _onset_s(plume), seconds(plume.looks[-1].time)
                    smoky.setdefault(plume.view, []).append((alarm.id, *span))

        rows = []
        for alarm, plume in reversed(labelled):
            others = [span for id_, *span in smoky.get(plume.view, []) if id_ != alarm.id]
            try:
                rows.append(self._row(alarm, plume, others))
            except (FileNotFoundError, InputError):
                self.left_out["its frames were not kept, or have expired"] += 1
            except _Mixed:
                self.left_out["another alarm in its frames may be a fire"] += 1
        val = _val_scenes({row["scene"] for row in rows})
        rows = [row | {"split": "val" if row["scene"] in val else "train"} for row in rows]
        if rows:
            lines = "".join(json.dumps(row) + "\n" for row in rows)
            (self._folder / "sequences.jsonl").write_text(lines, encoding="utf-8")
        return rows

    def _row(self, alarm: Alarm, plume: Plume, others: Iterable[list[float]]) -> dict[str, Any]:
        frames = self._frames(plume)
        times = [frame.time_s for frame in frames.values()]
        if any(start_s <= times[-1] and end_s >= times[0] for start_s, end_s in others):
            raise _Mixed
        path = Path("sequences", plume.id)
        pictures = [jpeg(decode_picture(self._store.get(key)), quality=95) for key in frames]
        (self._folder / path).mkdir(parents=True)
        for number, picture in enumerate(pictures):
            (self._folder / path / f"{number:03}.jpg").write_bytes(picture)

        seen = {
            round(seconds(look.time), 3): whole_pixels(box_tuple(look.box)) for look in plume.looks
        }
        boxes = {n: [seen[round(t, 3)]] for n, t in enumerate(times) if round(t, 3) in seen}
        boxes[len(times) - 1] = [whole_pixels(box_tuple(plume.box))]
        row: dict[str, Any] = {
            "path": path.as_posix(),
            # Views from one mast share their scenery.
            "scene": plume.bearing.tower or plume.view.partition("/")[0],
            "source": "plumewatch-export",
            "interval_s": round(median(b - a for a, b in pairwise(times)), 3),
            "alarm": alarm.id,
            "operator_label": LABEL_NAMES[alarm.label],
        }
        if alarm.label not in BURNING:
            return row | {"label": "clear", "false_boxes": boxes}
        onset = next(n for n, time_s in enumerate(times) if time_s >= _onset_s(plume))
        return row | {"label": "smoke", "onset_frame": onset, "boxes": boxes}

    def _frames(self, plume: Plume) -> dict[str, Picture]:
        kept = plumes.c.id == plume.id, plumes.c.sequence_bytes > 0
        for row in self._records.rows(select(plumes.c.verdict).where(*kept)):
            frames = sequence_of(plume.id, VerdictEvent.FromString(row.verdict))
            stored = {file.key for file in self._store.list(evidence_key(plume.id, "").rstrip("/"))}
            if len(stored & frames.keys()) > 1 and [*frames][-1] in stored:
                return {key: frame for key, frame in frames.items() if key in stored}
        raise FileNotFoundError(plume.id)


class _Mixed(Exception):
    """A sequence has one label, and this one would call a fire clear."""


def _may_burn(alarm: Alarm) -> bool:
    is_known_false = alarm.hidden_by.startswith("exclusion") or alarm.state == STATES["dismissed"]
    return alarm.label in BURNING or not (alarm.label or is_known_false)


def _onset_s(plume: Plume) -> float:
    return seconds(plume.looks[0].time) - _UNSEEN_S


def _val_scenes(scenes: set[str]) -> set[str]:
    """By name, so that a scene keeps its split from one export to the next."""
    draws = {scene: hashlib.sha256(scene.encode()).digest()[0] / 256 for scene in scenes}
    ranked = sorted(scenes, key=lambda scene: (draws[scene], scene))
    count = sum(draw < _VAL_SHARE for draw in draws.values())
    return set(ranked[: min(max(count, 1), len(scenes) - 1)])
