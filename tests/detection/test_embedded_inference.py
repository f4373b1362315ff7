"""How the embedded back end chooses between a GPU and the CPU."""

import numpy as np
import pytest

from plumewatch.inference import embedded
from plumewatch.inference.bundle import Bundle

CUDA, CPU = "CUDAExecutionProvider", "CPUExecutionProvider"


@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_cuda_build_is_asked_for_the_gpu_and_without_one_gives_the_cpus_result(
    monkeypatch, capsys
):
    features = np.random.default_rng(0).random((2, 30, 1024), np.float32)
    expected = embedded.OnnxInference(Bundle()).run("student", features=features)
    runtime, asked = embedded.onnxruntime, []
    real_session = runtime.InferenceSession

    def session(weights, options, providers):
        asked.extend(providers)
        print("Falling back")
        return real_session(weights, options, providers)

    monkeypatch.setattr(runtime, "get_available_providers", lambda: [CUDA, CPU])
    monkeypatch.setattr(runtime, "InferenceSession", session)
    scores = embedded.OnnxInference(Bundle()).run("student", features=features)
    assert (asked[0][0], asked[1]) == (CUDA, CPU)
    assert scores == pytest.approx(expected, abs=1e-4)
    assert capsys.readouterr().out == ""
