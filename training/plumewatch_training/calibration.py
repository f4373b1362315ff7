"""Fits the line that turns a score into the chance that a candidate is wildfire."""

import numpy as np

from plumewatch.alarm_manager.confirmation import sightings_in
from plumewatch.alarm_manager.rules import log_odds
from plumewatch.evaluation.detection import Replays
from plumewatch.evaluation.scoring import labelled_candidates
from plumewatch.v1.events_pb2 import VerdictEvent
from plumewatch.vision.arrays import Array


def calibrate(replays: Replays, use_verifier: bool) -> tuple[float, float]:
    scores, truths = [], []
    for row, verdicts in replays:
        for truth, candidate in labelled_candidates(row, verdicts):
            (sighting,) = sightings_in(VerdictEvent(candidates=[candidate]), use_verifier)
            scores.append(log_odds(sighting.score))
            truths.append(truth)
    return fit_line(np.array(scores), np.array(truths))


def fit_line(scores: Array, truths: Array) -> tuple[float, float]:
    """Logistic regression, drawn towards the uncalibrated score so that few cases do no harm."""
    inputs = np.column_stack([scores, np.ones_like(scores)])
    unchanged = np.array([1.0, 0.0])
    line = unchanged.copy()
    for _ in range(200):
        chances = 1 / (1 + np.exp(-inputs @ line))
        gradient = inputs.T @ (chances - truths) + line - unchanged
        # A bound on the curvature, in place of the curvature itself, never overshoots.
        line -= np.linalg.solve(inputs.T @ inputs / 4 + np.eye(2), gradient)
    return round(float(line[0]), 2), round(float(line[1]), 2)
