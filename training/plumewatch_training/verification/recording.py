"""Real tubes: those that the product itself cuts and encodes as it plays labelled footage."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from plumewatch.evaluation.detection import Replays, replay_all
from plumewatch.evaluation.manifests import Clip, Sequence
from plumewatch.evaluation.scoring import labelled_candidates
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
    def of(
        cls,
        rows: Iterable[Sequence | Clip],
        bundle: Bundle,
        candidate: float,
        glances: bool = False,
    ) -> "Recording":
        """Of whole tubes, or of the two-crop `glances` where the product takes one first."""
        # At either extreme, the verifier is called just once for each candidate.
        glance = math.inf if glances else 0
        recorder = _Recorder(Trial(bundle.path, bundle.encoder, candidate=candidate, glance=glance))
        return cls(replay_all(rows, recorder, recorder.bundle), recorder.tubes)

    def candidates(self) -> list[Candidate]:
        verdicts = (verdict for _, verdicts in self.replays for verdict in verdicts)
        return [candidate for verdict in verdicts for candidate in verdict.candidates]

    def rescore(self, probabilities: Callable[[Array], Array]) -> None:
        """Give each candidate the score of another verifier."""
        for candidate, tubes in zip(self.candidates(), self.tubes, strict=True):
            candidate.verifier_score = probabilities(tubes.astype(np.float32))[:, 1].mean()

    def labelled(self) -> list[tuple[Array, bool]]:
        """Each tube whose truth is known, and whether it is wildfire."""
        candidates = self.candidates()
        tubes_of = dict(zip(map(id, candidates), self.tubes, strict=True))
        return [
            (tube, truth)
            for row, verdicts in self.replays
            for truth, candidate in labelled_candidates(row, verdicts)
            for tube in tubes_of[id(candidate)]
        ]


class _Recorder:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self._inference = bundle, OnnxInference(bundle)
        self.tubes: list[Array] = []

    def run(self, model: str, **inputs: Array) -> Array:
        if model == self.bundle.verifier_model:
            self.tubes.append(inputs["features"].astype(np.float16))
        return self._inference.run(model, **inputs)
