"""Puts a model repository on a container's own disk, before its server starts."""

import hashlib
import re
from pathlib import Path

from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from plumewatch.errors import InputError
from plumewatch.inference.bundle import Bundle
from plumewatch.runtime.store import open_store


def copy_repository(source: str, folder: Path) -> None:
    origin, copy = open_store(source), open_store(str(folder))
    # A folder made in an S3 console is listed as an empty object.
    keys = [stored.key for stored in origin.list() if stored.size]
    if not any(Path(key).parts[1:] == ("config.pbtxt",) for key in keys):
        raise InputError(f"{source}: not a model repository: it has no MODEL/config.pbtxt")
    # Triton serves a model's highest version, but only the first one's weights are checked.
    if later := [key for key in keys if re.match(r"[^/]+/(?!1/)\d+/", key)]:
        raise InputError(f"{source}: {later[0]} is not version 1: give each bundle its own prefix")
    for key in keys:
        copy.put(key, origin.get(key))
    # The services trust the digest that Triton reports, and Triton only reads it from the config.
    for file, config in _configs(folder).items():
        weights = Bundle(folder).weights(file.parent.name).read_bytes()
        if hashlib.sha256(weights).hexdigest() != config.parameters["sha256"].string_value:
            raise InputError(f"{source}: {config.name} has other weights than its config names")


def use_tensorrt(folder: Path, precision: str) -> None:
    """TensorRT stalls to build an engine whenever an input's shape is outside those it has seen."""
    for file, config in _configs(folder).items():
        if any(-1 in tensor.dims for tensor in config.input):
            continue
        accelerators = config.optimization.execution_accelerators.gpu_execution_accelerator
        accelerators.add(name="tensorrt", parameters={"precision_mode": precision})
        config.model_warmup.add(
            name="largest batch",
            batch_size=config.max_batch_size,
            inputs=config.model_warmup[0].inputs,
        )
        file.write_text(text_format.MessageToString(config))


def _configs(folder: Path) -> dict[Path, ModelConfig]:
    configs = {}
    for file in folder.glob("*/config.pbtxt"):
        try:
            configs[file] = text_format.Parse(file.read_bytes(), ModelConfig())
        except text_format.ParseError as error:
            raise InputError(f"{file}: {error}") from None
    return configs
