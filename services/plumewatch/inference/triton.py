"""Inference on a Triton server, over gRPC."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import grpc
import numpy as np
from google.protobuf import text_format
from tritonclient.grpc import InferResult, model_config_pb2, service_pb2, service_pb2_grpc
from tritonclient.utils import np_to_triton_dtype

from plumewatch.errors import InputError
from plumewatch.inference.batches import split_batch
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.caller import time_left
from plumewatch.runtime.faults import Unavailable
from plumewatch.runtime.metrics import timer
from plumewatch.vision.arrays import Array

_TIMEOUT_S, _CHECK_TIMEOUT_S = 60.0, 5.0
_TYPES = {model_config_pb2.TYPE_UINT8: np.uint8, model_config_pb2.TYPE_FP32: np.float32}
_REFUSALS = (grpc.StatusCode.INVALID_ARGUMENT, grpc.StatusCode.INTERNAL)
_CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    # Spreads calls over every address that the server's name has.
    ("grpc.lb_policy_name", "round_robin"),
    ("grpc.max_reconnect_backoff_ms", 2000),
]
_SECONDS = timer("triton_seconds", "Time for Triton to answer one batch.", "model")


class Refused(Exception):
    """The request itself is at fault, so that sending it again would not help."""


class TritonInference:
    def __init__(self, bundle: Bundle, address: str, ca_file: Path | None = None) -> None:
        self._address = address
        self._configs = {
            file.parent.name: text_format.Parse(file.read_bytes(), model_config_pb2.ModelConfig())
            for file in sorted(bundle.path.glob("*/config.pbtxt"))
        }
        if not self._configs:
            raise InputError(f"the model repository {bundle.path} holds no model")
        if ca_file:
            trust = grpc.ssl_channel_credentials(ca_file.read_bytes())
            channel = grpc.secure_channel(address, trust, _CHANNEL_OPTIONS)
        else:
            channel = grpc.insecure_channel(address, _CHANNEL_OPTIONS)
        # The stub, because InferenceServerClient.async_infer cannot be shared between threads.
        self._triton = service_pb2_grpc.GRPCInferenceServiceStub(channel)
        self._checked = False
        self._failing: set[str] = set()

    def run(self, model: str, **inputs: Array) -> Array:
        if not self._checked:
            self.check()
        batches = split_batch(inputs, self._configs[model].max_batch_size)
        return np.concatenate([self._infer_or_blame(model, batch) for batch in batches])

    def check(self) -> None:
        """Raises Unavailable unless Triton serves the weights that our thresholds were set for."""
        with self._faults():
            for model, ours in self._configs.items():
                request = service_pb2.ModelConfigRequest(name=model)
                theirs = self._triton.ModelConfig(request, _CHECK_TIMEOUT_S).config
                if theirs.parameters.get("sha256") != ours.parameters.get("sha256"):
                    self._checked = False
                    raise Unavailable(f"Triton at {self._address} has another bundle's {model}")
        for model in list(self._failing):
            self._try_zeros(model)
        self._checked = True

    def _infer_or_blame(self, model: str, batch: Mapping[str, Array]) -> Array:
        """Triton's passing faults look like bad requests, so a batch must fail twice to be one."""
        try:
            return self._infer(model, batch)
        except Refused:
            self._try_zeros(model)
            return self._infer(model, batch)

    def _try_zeros(self, model: str) -> None:
        """A model that fails even on its warm-up input, as after a GPU fault, is an outage."""
        zeros = {
            name: np.zeros((1, *tensor.dims), _TYPES[tensor.data_type])
            for name, tensor in self._configs[model].model_warmup[0].inputs.items()
        }
        try:
            self._infer(model, zeros)
        except Refused as error:
            self._failing.add(model)
            raise Unavailable(str(error)) from None
        self._failing.discard(model)

    def _infer(self, model: str, batch: Mapping[str, Array]) -> Array:
        request = service_pb2.ModelInferRequest(model_name=model)
        for name, array in batch.items():
            datatype = np_to_triton_dtype(array.dtype)
            request.inputs.add(name=name, datatype=datatype, shape=array.shape)
            request.raw_input_contents.append(array.tobytes())
        with self._faults(), _SECONDS.labels(model).time():
            reply = self._send(request)
        return np.asarray(InferResult(reply).as_numpy(reply.outputs[0].name))

    def _send(self, request: service_pb2.ModelInferRequest) -> service_pb2.ModelInferResponse:
        if math.isinf(seconds := time_left()):
            # A keyframe has no caller who could leave, and a future costs a thread for each call.
            return self._triton.ModelInfer(request, _TIMEOUT_S)
        call = self._triton.ModelInfer.future(request, min(seconds, _TIMEOUT_S))
        try:
            while time_left() and not call.done():
                with suppress(grpc.FutureTimeoutError):
                    call.exception(timeout=0.05)
            return call.result()
        finally:
            call.cancel()

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except grpc.RpcError as error:
            time_left()
            cause = f"Triton at {self._address}: {error.details()}"
            if error.code() in _REFUSALS:
                raise Refused(cause) from None
            # The server that comes back may have another bundle.
            self._checked = False
            raise Unavailable(cause) from None
