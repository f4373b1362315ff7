"""What every inference back end offers."""

from typing import Protocol

from plumewatch.vision.arrays import Array


class Inference(Protocol):
    def run(self, model: str, **inputs: Array) -> Array:
        """Run a model of the bundle on a batch of any length above 0; return its one output."""
