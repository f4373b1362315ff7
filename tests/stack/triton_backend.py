"""The `onnxruntime` back end of the test Triton, whose build only has the Python back end.

It lets the shipped model repository load unchanged. gRPC, batching and warm-up are Triton's own.
"""

import json
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import onnxruntime
import triton_python_backend_utils as triton


class TritonPythonModel:
    def initialize(self, arguments):
        config = json.loads(arguments["model_config"])
        self.input_names = [tensor["name"] for tensor in config["input"]]
        self.output_name = config["output"][0]["name"]
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        weights = Path(triton.get_model_dir()) / "model.onnx"
        self.session = onnxruntime.InferenceSession(weights, options)

    def execute(self, requests):
        return [self.answer(request) for request in requests]

    def answer(self, request):
        # A test can make it slow, or make it fail once, by a file where Triton runs.
        if Path("slow").exists():
            time.sleep(float(Path("slow").read_text() or 0))
        with suppress(FileNotFoundError):
            Path("fail-once").unlink()
            return triton.InferenceResponse(error=triton.TritonError("a passing fault"))
        inputs = {
            name: triton.get_input_tensor_by_name(request, name).as_numpy()
            for name in self.input_names
        }
        [output] = self.session.run([self.output_name], inputs)
        tensor = triton.Tensor(self.output_name, np.ascontiguousarray(output))
        return triton.InferenceResponse([tensor])
