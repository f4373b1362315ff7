"""Real tubes: those that the product itself cuts and encodes as it plays labelled footage."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from plumewatch.evaluation.detection import Replays, replay_all
from plumewatch.evaluation.manifests import Clip, Sequence
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.v1.events_pb2 import Candidate
from plumewatch.vision.arrays import Array
from plumewatch_training.trial import Trial


@dataclass(frozen=True)
class Recording:
    replays: Replays
    tubes: list[Array]
    """For each of `candidates`, the features of its one or two tubes."""

    @classmethod
    def of(cls, rows: Iterable[Sequence | Clip], bundle: Bundle, candidate: float) -> "Recording":
        # With no glance, the verifier is called just once for each candidate.
        recorder = _Recorder(Trial(bundle.path, bundle.encoder, candidate=candidate))
        return cls(replay_all(rows, recorder, recorder.bundle), recorder.tubes)

    def candidates(self) -> list[Candidate]:
        verdicts = (verdict for _, verdicts in self.replays for verdict in verdicts)
        return [candidate for verdict in verdicts for candidate in verdict.candidates]


class _Recorder:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self._inference = bundle, OnnxInference(bundle)
        self.tubes: list[Array] = []

    def run(self, model: str, **inputs: Array) -> Array:
        if model == self.bundle.verifier_model:
            self.tubes.append(inputs["features"].astype(np.float16))
        return self._inference.run(model, **inputs)
