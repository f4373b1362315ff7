import hashlib
import shutil

import onnx
import pytest
from google.protobuf import text_format
from tritonclient.grpc import model_config_pb2

from plumewatch.errors import InputError
from plumewatch.inference.bundle import SHIPPED, Bundle

MODELS = sorted(folder.name for folder in SHIPPED.iterdir() if folder.is_dir())
TYPES = {
    onnx.TensorProto.UINT8: model_config_pb2.TYPE_UINT8,
    onnx.TensorProto.FLOAT: model_config_pb2.TYPE_FP32,
}


def from_graph(tensors):
    kinds = {tensor.name: tensor.type.tensor_type for tensor in tensors}
    return {
        name: (TYPES[kind.elem_type], [dim.dim_value or -1 for dim in kind.shape.dim])
        for name, kind in kinds.items()
    }


def from_config(tensors):
    return {tensor.name: (tensor.data_type, [-1, *tensor.dims]) for tensor in tensors}


@pytest.mark.parametrize("model", MODELS)
def test_the_config_describes_the_weights(model):
    text = (SHIPPED / model / "config.pbtxt").read_text()
    config = text_format.Parse(text, model_config_pb2.ModelConfig())
    weights = Bundle().weights(model).read_bytes()
    onnx.checker.check_model(weights)
    graph = onnx.load_from_string(weights).graph
    assert config.name == model
    assert config.max_batch_size > 0
    assert from_config(config.input) == from_graph(graph.input)
    assert from_config(config.output) == from_graph(graph.output)
    assert config.parameters["sha256"].string_value == hashlib.sha256(weights).hexdigest()


@pytest.mark.parametrize("model", MODELS)
def test_the_card_gives_the_command_and_the_terms(model):
    card = (SHIPPED / model / "README.md").read_text(encoding="utf-8")
    assert "plumewatch train" in card
    assert "may reach the weights" in card


def test_the_committed_weights_stay_small():
    assert {"detector", "encoder", "teacher", "student"} <= set(MODELS)
    files = [*SHIPPED.rglob("*"), *SHIPPED.with_name("resnet50_parts").rglob("*")]
    assert sum(file.stat().st_size for file in files) < 40e6


def test_a_verifier_of_another_encoder_is_refused(tmp_path):
    for model in ("encoder", "teacher"):
        shutil.copytree(SHIPPED / model, tmp_path / model)
    shutil.copytree(SHIPPED.with_name("resnet50_parts") / "resnet50_student", tmp_path / "student")
    Bundle(tmp_path, verifier="teacher").check_pair()
    with pytest.raises(InputError, match="student was not trained on this encoder"):
        Bundle(tmp_path).check_pair()


def test_resnet50_says_how_it_is_built():
    with pytest.raises(InputError, match="plumewatch train build-resnet50"):
        Bundle(encoder="resnet50").check_pair()


def test_each_choice_is_another_version():
    assert Bundle().version != Bundle(verifier="teacher").version
