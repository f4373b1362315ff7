"""Inference in this process, on ONNX Runtime: on a GPU if its build has CUDA, else on the CPU."""

import os
import sys
from collections import defaultdict
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from threading import Semaphore

import numpy as np

from plumewatch.errors import InputError
from plumewatch.inference.batches import split_batch
from plumewatch.inference.bundle import Bundle
from plumewatch.vision.arrays import Array

# ONNX Runtime reads this when it is imported, and sends telemetry without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

# Larger batches are no faster on a CPU, and their working memory is never given back.
_CPU_BATCH = 8
_GPU_BATCH = 32
_CPU, _CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"
_CUDA_OPTIONS = {
    # The thresholds were chosen at full precision.
    "use_tf32": "0",
    # Otherwise every new size of picture or batch starts a trial of all algorithms.
    "cudnn_conv_algo_search": "HEURISTIC",
}


class OnnxInference:
    def __init__(self, bundle: Bundle, threads: int = 1) -> None:
        self._bundle = bundle
        self._threads = threads
        self._session = cache(self._load)
        # More calls of a model at once than cores gain nothing, and each keeps its working memory.
        self._turns = defaultdict[str, Semaphore](lambda: Semaphore(os.cpu_count() or 1))

    def load(self, *models: str) -> None:
        """Find a missing or damaged model now, not at the first fire."""
        for model in models:
            self._session(model)

    def run(self, model: str, **inputs: Array) -> Array:
        session = self._session(model)
        batches = split_batch(inputs, _GPU_BATCH if self.uses_gpu(model) else _CPU_BATCH)
        outputs = []
        for batch in batches:
            with self._turns[model]:
                outputs.append(session.run(None, batch)[0])
        return np.concatenate(outputs)

    def uses_gpu(self, model: str) -> bool:
        return _CUDA in self._session(model).get_providers()

    def _load(self, model: str) -> onnxruntime.InferenceSession:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = self._threads
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights = self._bundle.weights(model)
        try:
            if _CUDA not in onnxruntime.get_available_providers():
                return onnxruntime.InferenceSession(weights, options, [_CPU])
            return _cuda_session(weights, options)
        except Exception as error:  # ONNX Runtime's errors have no base class of their own
            raise InputError(f"{weights}: cannot be loaded: {error}") from None


def _cuda_session(
    weights: Path, options: onnxruntime.SessionOptions
) -> onnxruntime.InferenceSession:
    """With no usable GPU, ONNX Runtime takes the CPU, and says so where our JSON lines go."""
    with redirect_stdout(sys.stderr):
        onnxruntime.preload_dlls()
        return onnxruntime.InferenceSession(weights, options, [(_CUDA, _CUDA_OPTIONS), _CPU])
