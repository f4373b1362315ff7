"""A confusion matrix, and the rates that follow from it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Counts:
    true_positives: int
    false_positives: int
    false_negatives: int
    true_negatives: int

    @classmethod
    def of(cls, truth_and_answer: Iterable[tuple[bool, bool]]) -> "Counts":
        seen = Counter((bool(truth), bool(answer)) for truth, answer in truth_and_answer)
        return cls(seen[True, True], seen[False, True], seen[True, False], seen[False, False])

    def rates(self) -> dict[str, float]:
        """A rate with nothing to count is 0."""
        hits, wrong = self.true_positives, self.false_positives + self.false_negatives
        return {
            "precision": hits / max(1, hits + self.false_positives),
            "recall": hits / max(1, hits + self.false_negatives),
            "f1": 2 * hits / max(1, 2 * hits + wrong),
            "true_negative_rate": self.true_negatives
            / max(1, self.true_negatives + self.false_positives),
        }
