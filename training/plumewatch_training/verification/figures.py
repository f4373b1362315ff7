"""The figures on a verifier's card."""

from torch import Tensor

from plumewatch.evaluation.counts import Counts
from plumewatch.vision.arrays import Array
from plumewatch_training.verification.mining import UNLABELLED, WILDFIRE


def figures(logits: Tensor, labels: Array, samples: str) -> dict[str, str]:
    known = labels != UNLABELLED
    said = logits.argmax(dim=1).numpy()[known]
    rates = Counts.of(zip(labels[known] == WILDFIRE, said, strict=True)).rates()
    return {
        f"{name}, on {len(said)} augmented {samples}": f"{value:.3f}"
        for name, value in rates.items()
    }
