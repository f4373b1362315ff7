"""`plumewatch train thresholds`: chooses the confirmation rules on `val`."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from plumewatch.alarm_manager.confirmation import sightings_in
from plumewatch.alarm_manager.rules import Rule
from plumewatch.errors import InputError
from plumewatch.evaluation.detection import Replays, replay_all, score_alarms
from plumewatch.evaluation.manifests import Sequence, read_sequences, read_stills
from plumewatch.evaluation.replay import refuse
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.media.frames import Frame
from plumewatch.media.sources import open_source
from plumewatch.pipeline import Pipeline
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch_training import options

_RUN_LENGTHS = (2, 3, 5)
# A few hours with no false alarm prove little, so the threshold stays clear of the lowest such.
_MARGIN = 0.1
_HIGHEST = 0.95  # above this, real fires would never alarm
_FOLLOW = 0.7  # of the alarm threshold
# The share of smoke-free pictures, each judged with no past, that may reach each threshold.
_FLAGGED_ALONE = 0.01
_FLAGGED_WITHOUT_PAST = 0.02


@dataclass(frozen=True)
class _Trial(Bundle):
    """The networks, with a threshold that is not written down yet."""

    candidate: float = 0

    def thresholds(self, job: str) -> dict[str, Any]:
        return {"candidate": self.candidate}


def thresholds(
    data: options.Data,
    models: options.Models = options.MODELS,
    candidate: Annotated[
        float, typer.Option(min=0, max=1, help="The detector's score that earns a tube.")
    ] = 0.4,
    leave_out: Annotated[
        list[str] | None,
        typer.Option(metavar="SCENE", help="A scene with smoke that its labels miss."),
    ] = None,
) -> None:
    """Choose when verdicts become alarms. Run it after any network changes."""
    rows = [row for row in read_sequences(data, "val") if row.scene not in (leave_out or [])]
    if not rows:
        raise InputError(f"{data}: thresholds are chosen on val sequences, and there are none")
    bundle = _Trial(models, candidate)
    inference = OnnxInference(bundle)
    sequences = replay_all(rows, inference, bundle)
    lone = [
        next(Pipeline(inference, bundle).verdicts([f], refuse)) for f in _quiet_frames(data, rows)
    ]
    chosen: dict[str, Any] = {"candidate": candidate}
    chosen["normal"] = asdict(_choose(sequences, lone, use_verifier=True))
    chosen["no_verifier"] = asdict(_choose(sequences, lone, use_verifier=False))
    file = models / "detection.json"
    file.write_text(json.dumps(chosen, indent=2) + "\n")
    typer.echo(file.read_text())


def _choose(sequences: Replays, lone: list[VerdictEvent], use_verifier: bool) -> Rule:
    """The run length that finds most fires soonest, each length at its own safe threshold."""
    scores = [max((s.score for s in sightings_in(v, use_verifier)), default=0) for v in lone]
    alone, without_past = (
        math.ceil(100 * np.quantile(scores or [1], 1 - share)) / 100
        for share in (_FLAGGED_ALONE, _FLAGGED_WITHOUT_PAST)
    )
    starts = (Rule(length, 1, without_past, alone, 1, use_verifier) for length in _RUN_LENGTHS)
    rules = [_made_safe(rule, sequences) for rule in starts]
    return min(rules, key=lambda rule: _rank(score_alarms(sequences, rule)))


def _made_safe(rule: Rule, sequences: Replays) -> Rule:
    def at(level: float) -> Rule:
        return replace(rule, alarm=round(level, 2), follow=round(level * _FOLLOW, 2))

    levels = (percent / 100 for percent in range(99, 0, -1))
    # A view's first frames have their own threshold, which must not count against this one.
    trials = (replace(at(level), alarm_without_past=math.inf) for level in levels)
    unsafe = (trial.alarm for trial in trials if score_alarms(sequences, trial)["false_alarms"])
    return at(min(next(unsafe, 0) + _MARGIN, _HIGHEST))


def _rank(result: dict[str, Any]) -> tuple[int, float]:
    delays_s = [row["delay_s"] for row in result["sequences"] if row["delay_s"] is not None]
    return result["duplicates"] - result["fires_found"], sum(delays_s)


def _quiet_frames(data: Path, sequences: list[Sequence]) -> Iterator[Frame]:
    for still in read_stills(data, "val"):
        if all(labels and not labels.boxes for labels in (still.smoke, still.fire)):
            yield Frame(0, 0, still.path.read_bytes())
    for row in sequences:
        with open_source(str(row.path), row.interval_s, refuse) as source:
            yield from list(source)[: row.onset_frame : 3]
