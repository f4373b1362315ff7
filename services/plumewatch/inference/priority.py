"""Lets live cameras go first."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock

import numpy as np

from plumewatch.inference.batches import split_batch
from plumewatch.inference.caller import time_left
from plumewatch.inference.contract import Inference
from plumewatch.vision.arrays import Array

_BATCH = 32
_LONGEST_WAIT_S = 1.0
# Bridges the gap between one queued keyframe and the next.
_LINGER_S = 0.1


class SpareInference:
    """Inference for all that is not a live keyframe: API calls, masks and backlogs.

    While the cameras keep this process busy, all of that shares one small batch a second.
    The cameras never wait for it.
    """

    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._turnstile = Lock()
        self._busy_until_s = 0.0

    @contextmanager
    def held_back(self) -> Iterator[None]:
        self._busy_until_s = float("inf")
        try:
            yield
        finally:
            self._busy_until_s = time.monotonic() + _LINGER_S

    def run(self, model: str, **inputs: Array) -> Array:
        outputs = []
        for batch in split_batch(inputs, _BATCH):
            with self._turnstile:
                give_up_s = time.monotonic() + _LONGEST_WAIT_S
                while time_left() and time.monotonic() < min(self._busy_until_s, give_up_s):
                    time.sleep(0.02)
            outputs.append(self._inference.run(model, **batch))
        return np.concatenate(outputs)
