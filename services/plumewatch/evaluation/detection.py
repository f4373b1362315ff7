"""The detection figures of one split."""

import math
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from statistics import median
from typing import Any, TypeAlias

from rich.console import Console
from rich.progress import track

from plumewatch.alarm_manager.rules import Rule
from plumewatch.errors import InputError
from plumewatch.evaluation.counts import Counts
from plumewatch.evaluation.manifests import Clip, Sequence, Split, read_clips, read_sequences
from plumewatch.evaluation.replay import replay
from plumewatch.evaluation.scoring import score_sequence, smoke_free_s, tube_answers
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.pipeline import alarms
from plumewatch.tube_builder.verifier import STUDENT, TEACHER
from plumewatch.v1.events_pb2 import VerdictEvent

Replays: TypeAlias = list[tuple[Sequence | Clip, list[VerdictEvent]]]


def evaluate_detection(
    data: Path, split: Split, inference: Inference, bundle: Bundle, as_video: bool = False
) -> dict[str, Any]:
    rows: list[Sequence | Clip] = [*read_sequences(data, split), *read_clips(data, split)]
    if not rows:
        raise InputError(f"{data}: no sequence or clip is in the {split} split")
    judged = {
        lstm: replay_all(rows, inference, bundle, lstm, as_video) for lstm in (STUDENT, TEACHER)
    }
    return {
        "alarms": {
            "shipped": score_alarms(judged[STUDENT], Rule.of(bundle)),
            "no_verifier": score_alarms(judged[STUDENT], Rule.of(bundle, "no_verifier")),
        },
        "tubes": {lstm: _score_tubes(replays) for lstm, replays in judged.items()},
    }


def replay_all(
    rows: Iterable[Sequence | Clip],
    inference: Inference,
    bundle: Bundle,
    lstm: str = STUDENT,
    as_video: bool = False,
) -> Replays:
    shown = track(rows, f"detection, {lstm}", console=Console(stderr=True), transient=True)
    return [(row, replay(row, inference, bundle, lstm, as_video)) for row in shown]


def score_alarms(replays: Replays, rule: Rule) -> dict[str, Any]:
    sequences, clips, delays_s, quiet_s = [], [], [], 0.0
    for row, verdicts in replays:
        raised = [fire.first for fire in alarms(verdicts, rule)]
        entry: dict[str, Any] = {"name": row.path.name, "label": row.label, "alarms": len(raised)}
        if isinstance(row, Clip):
            clips.append(entry | {"is_fire": row.is_fire})
            continue
        outcome = score_sequence(row, raised)
        sequences.append(entry | asdict(outcome) | {"delay_s": _finite(outcome.delay_s)})
        quiet_s += smoke_free_s(row, verdicts)
        if row.label == "smoke":
            delays_s.append(outcome.delay_s)
    fire_clips = [clip["alarms"] for clip in clips if clip["is_fire"]]
    other_clips = [clip["alarms"] for clip in clips if not clip["is_fire"]]
    return {
        "fires": len(delays_s),
        "fires_found": sum(map(math.isfinite, delays_s)),
        "median_delay_s": _finite(median(delays_s or [math.inf])),
        "false_alarms": sum(entry["false_alarms"] for entry in sequences),
        "duplicates": sum(entry["duplicates"] for entry in sequences),
        "smoke_free_hours": round(quiet_s / 3600, 2),
        "fire_clips": len(fire_clips),
        "fire_clips_alarmed": sum(map(bool, fire_clips)),
        "clip_duplicates": sum(max(0, count - 1) for count in fire_clips),
        "other_clips": len(other_clips),
        "other_clips_alarmed": sum(map(bool, other_clips)),
        "sequences": sequences,
        "clips": clips,
    }


def _score_tubes(replays: Replays) -> dict[str, float]:
    counts = Counts.of(
        answer for row, verdicts in replays for answer in tube_answers(row, verdicts)
    )
    return asdict(counts) | counts.rates()


def _finite(delay_s: float) -> float | None:
    """JSON has no infinity."""
    return delay_s if math.isfinite(delay_s) else None
