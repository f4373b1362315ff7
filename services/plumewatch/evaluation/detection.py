"""The detection figures of one split."""

import math
from collections.abc import Iterable
from dataclasses import asdict, replace
from pathlib import Path
from statistics import median
from typing import Any, TypeAlias, get_args

from rich.console import Console
from rich.progress import track

from plumewatch.alarm_manager.rules import Rule, RuleName
from plumewatch.errors import InputError
from plumewatch.evaluation.counts import Counts
from plumewatch.evaluation.manifests import Clip, Sequence, Split, read_clips, read_sequences
from plumewatch.evaluation.replay import replay
from plumewatch.evaluation.scoring import score_sequence, smoke_free_s, tube_answers, unboxed_s
from plumewatch.inference.bundle import Bundle, VerifierName
from plumewatch.inference.contract import Inference
from plumewatch.pipeline import alarms
from plumewatch.v1.events_pb2 import VerdictEvent

Replays: TypeAlias = list[tuple[Sequence | Clip, list[VerdictEvent]]]


def evaluate_detection(
    data: Path, split: Split, inference: Inference, bundle: Bundle, as_video: bool = False
) -> dict[str, Any]:
    rows: list[Sequence | Clip] = [*read_sequences(data, split), *read_clips(data, split)]
    if not rows:
        raise InputError(f"{data}: no sequence or clip is in the {split} split")
    judged = {
        name: replay_all(rows, inference, replace(bundle, verifier=name), as_video)
        for name in get_args(VerifierName)
    }
    replays = judged[bundle.verifier]
    rules = {name: Rule.of(bundle, name) for name in get_args(RuleName)}
    return {
        "alarms": {name: score_alarms(replays, rule) for name, rule in rules.items()},
        "curves": {name: _curve(replays, rules[name]) for name in ("normal", "no_verifier")},
        "tubes": {name: score_tubes(each) for name, each in judged.items()},
    }


def replay_all(
    rows: Iterable[Sequence | Clip], inference: Inference, bundle: Bundle, as_video: bool = False
) -> Replays:
    title = f"detection, {bundle.verifier}"
    shown = track(rows, title, console=Console(stderr=True), transient=True)
    return [(row, replay(row, inference, bundle, as_video)) for row in shown]


def score_alarms(replays: Replays, rule: Rule) -> dict[str, Any]:
    sequences, clips, delays_s, after_box_s, quiet_s = [], [], [], [], 0.0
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
            after_box_s.append(outcome.delay_s - unboxed_s(row))
    fire_clips = [clip["alarms"] for clip in clips if clip["is_fire"]]
    other_clips = [clip["alarms"] for clip in clips if not clip["is_fire"]]
    return {
        "fires": len(delays_s),
        "fires_found": sum(map(math.isfinite, delays_s)),
        "median_delay_s": _finite(median(delays_s or [math.inf])),
        "median_delay_from_first_box_s": _finite(median(after_box_s or [math.inf])),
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


def _curve(replays: Replays, rule: Rule) -> list[dict[str, Any]]:
    """Delay against false alarms, as the rule's threshold moves."""
    levels = [percent / 100 for percent in range(50, 96, 2)]
    results = {level: score_alarms(replays, rule.at(level)) for level in levels}
    kept = ("fires_found", "median_delay_s", "false_alarms")
    return [{"alarm": at} | {key: result[key] for key in kept} for at, result in results.items()]


def score_tubes(replays: Replays) -> dict[str, float]:
    counts = Counts.of(
        answer for row, verdicts in replays for answer in tube_answers(row, verdicts)
    )
    return asdict(counts) | counts.rates()


def _finite(delay_s: float) -> float | None:
    """JSON has no infinity."""
    return delay_s if math.isfinite(delay_s) else None
