"""Writes a network into a Triton model repository."""

import hashlib
import io
import warnings
from collections.abc import Mapping
from pathlib import Path

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

_TRITON_TYPES = {torch.uint8: "TYPE_UINT8", torch.float32: "TYPE_FP32"}


def export(
    model: nn.Module,
    folder: Path,
    inputs: Mapping[str, Tensor],
    output: str,
    max_batch_size: int,
    free_axes: Mapping[str, Mapping[int, str]] | None = None,
    features: str | None = None,
) -> None:
    """Write `folder`/1/model.onnx and `folder`/config.pbtxt.

    `inputs` are examples, in the order that the model takes them. The first axis is the batch;
    `free_axes` names any others, of inputs or of the output, that may vary. `features` pairs an
    encoder with its verifiers; an empty one stands for the digest of these weights.
    """
    model.eval()
    with torch.no_grad():
        tensors = {**inputs, output: model(*inputs.values())}
    axes = {name: {0: "batch", **(free_axes or {}).get(name, {})} for name in tensors}
    traced = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            model,
            tuple(inputs.values()),
            traced,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=[output],
            dynamic_axes=axes,
            opset_version=17,
            dynamo=False,
        )
    graph = onnx.load_from_string(traced.getvalue())
    _store_as_half(graph.graph)
    # The tracer leaves some fixed output axes unnamed; Triton needs them to match the config.
    for axis, dimension in enumerate(graph.graph.output[0].type.tensor_type.shape.dim):
        if axis not in axes[output]:
            dimension.dim_value = tensors[output].shape[axis]
    weights = graph.SerializeToString()

    lines = [f'name: "{folder.name}"', 'backend: "onnxruntime"']
    lines.append(f"max_batch_size: {max_batch_size}")
    for name, tensor in tensors.items():
        role = "output" if name == output else "input"
        lines.append(f'{role} {{ name: "{name}" {_layout(tensor, axes[name])} }}')
    lines += ["dynamic_batching {}", "model_warmup {", '  name: "zeros"', "  batch_size: 1"]
    for name, tensor in inputs.items():
        zeros = f"{_layout(tensor, {})} zero_data: true"
        lines.append(f'  inputs {{ key: "{name}" value {{ {zeros} }} }}')
    digest = hashlib.sha256(weights).hexdigest()
    lines.append("}")
    named = {"sha256": digest} | ({} if features is None else {"features": features or digest})
    for key, value in named.items():
        lines.append(f'parameters {{ key: "{key}" value {{ string_value: "{value}" }} }}')

    (folder / "1").mkdir(parents=True, exist_ok=True)
    (folder / "1/model.onnx").write_bytes(weights)
    (folder / "config.pbtxt").write_text("\n".join(lines) + "\n")


def _layout(tensor: Tensor, free: Mapping[int, str]) -> str:
    dims = [-1 if axis in free else size for axis, size in enumerate(tensor.shape)]
    return f"data_type: {_TRITON_TYPES[tensor.dtype]} dims: {dims[1:]}"


def _store_as_half(graph: onnx.GraphProto) -> None:
    """Halve the file. The runtime casts the weights back once, when it loads them."""
    for weight in graph.initializer:
        values = numpy_helper.to_array(weight)
        if values.dtype == np.float32 and values.size > 1000:
            name, half = weight.name, f"{weight.name}.half"
            weight.CopyFrom(numpy_helper.from_array(values.astype(np.float16), half))
            graph.node.insert(
                0, helper.make_node("Cast", [half], [name], to=onnx.TensorProto.FLOAT)
            )
