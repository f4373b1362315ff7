"""Inference in this process, on ONNX Runtime."""

import os
from functools import cache

import numpy as np

from plumewatch.errors import InputError
from plumewatch.inference.batches import split_batch
from plumewatch.inference.bundle import Bundle
from plumewatch.vision.arrays import Array

# ONNX Runtime reads this when it is imported, and sends telemetry without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

# Larger batches are no faster on a CPU, and their working memory is never given back.
_BATCH = 8


class OnnxInference:
    def __init__(self, bundle: Bundle, threads: int = 1) -> None:
        self._bundle = bundle
        self._threads = threads
        self._session = cache(self._load)

    def load(self, *models: str) -> None:
        """Find a missing or damaged model now, not at the first fire."""
        for model in models:
            self._session(model)

    def run(self, model: str, **inputs: Array) -> Array:
        session = self._session(model)
        batches = split_batch(inputs, _BATCH)
        return np.concatenate([session.run(None, batch)[0] for batch in batches])

    def _load(self, model: str) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights = self._bundle.weights(model)
        try:
            return onnxruntime.InferenceSession(weights, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's errors have no base class of their own
            raise InputError(f"{weights}: cannot be loaded: {error}") from None
