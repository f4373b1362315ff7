"""`plumewatch train thresholds`: chooses the confirmation rules on `val`."""

import json
import math
from collections.abc import Iterator
from dataclasses import asdict, replace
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
from plumewatch.inference.embedded import OnnxInference
from plumewatch.media.frames import Frame
from plumewatch.media.sources import open_source
from plumewatch.pipeline import Pipeline
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch_training import options
from plumewatch_training.calibration import calibrate
from plumewatch_training.trial import Trial

_RUN_LENGTHS = (2, 3, 5)
# A few hours with no false alarm prove little, so each threshold stays clear of the lowest such.
_MARGINS = {"low": 0.2, "normal": 0.14, "high": 0.06}
_HIGHEST = 0.95  # above this, real fires would never alarm
# The share of smoke-free pictures, each judged with no past, that may alarm alone. Twice that
# may reach the threshold of a view with no background.
_FLAGGED_ALONE = {"low": 0.005, "normal": 0.01, "high": 0.02}


def thresholds(
    data: options.Data,
    models: options.Models = options.MODELS,
    encoder: options.Encoder = "compact",
    candidate: options.Candidate = options.CANDIDATE,
    glance: Annotated[
        float, typer.Option(min=0, max=1, help="The score on two crops that earns a whole tube.")
    ] = 0.3,
    leave_out: Annotated[
        list[str] | None,
        typer.Option(metavar="SCENE", help="A scene with smoke that its labels miss."),
    ] = None,
) -> None:
    """Choose when verdicts become alarms. Run it after any network changes."""
    rows = [row for row in read_sequences(data, "val") if row.scene not in (leave_out or [])]
    if not rows:
        raise InputError(f"{data}: thresholds are chosen on val sequences, and there are none")
    bundle = Trial(models, encoder, candidate=candidate, glance=glance)
    inference = OnnxInference(bundle)
    sequences = replay_all(rows, inference, bundle)
    lone = [
        next(Pipeline(inference, bundle).verdicts([f], refuse)) for f in _quiet_frames(data, rows)
    ]
    chosen: dict[str, Any] = {"candidate": candidate, "glance": glance}
    chosen |= {name: asdict(rule) for name, rule in _choose(sequences, lone, True).items()}
    chosen["no_verifier"] = asdict(_choose(sequences, lone, use_verifier=False)["normal"])
    file = models / f"{bundle.detection_job}.json"
    file.write_text(json.dumps(chosen, indent=2) + "\n")
    typer.echo(file.read_text())


def _choose(sequences: Replays, lone: list[VerdictEvent], use_verifier: bool) -> dict[str, Rule]:
    """A rule for each sensitivity, with the run length that finds most fires soonest."""
    scores = [max((s.score for s in sightings_in(v, use_verifier)), default=0) for v in lone]
    slope, offset = calibrate(sequences, use_verifier)

    def reached_by(share: float) -> float:
        return math.ceil(100 * np.quantile(scores or [1], 1 - share)) / 100

    def rules(length: int) -> dict[str, Rule]:
        # A view's first frames have their own threshold, which must not count against this one.
        rule = Rule(length, 1, math.inf, math.inf, 1, use_verifier, slope, offset)
        levels = (percent / 100 for percent in range(99, 0, -1))
        unsafe = next((x for x in levels if score_alarms(sequences, rule.at(x))["false_alarms"]), 0)
        return {
            name: replace(
                rule.at(min(unsafe + _MARGINS[name], _HIGHEST)),
                alarm_without_past=reached_by(2 * share),
                alarm_alone=reached_by(share),
            )
            for name, share in _FLAGGED_ALONE.items()
        }

    choices = map(rules, _RUN_LENGTHS)
    return min(choices, key=lambda each: _rank(score_alarms(sequences, each["normal"])))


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
