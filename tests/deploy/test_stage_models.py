import shutil

import pytest
from google.protobuf import text_format
from tritonclient.grpc.model_config_pb2 import ModelConfig

from plumewatch.cli.stage_models import stage_models
from plumewatch.errors import InputError
from plumewatch.inference.bundle import SHIPPED


def config(folder, model):
    return text_format.Parse((folder / model / "config.pbtxt").read_text(), ModelConfig())


def test_tensorrt_is_for_the_models_of_fixed_size(tmp_path):
    stage_models(tmp_path, tensorrt="FP16")
    encoder = config(tmp_path, "encoder")
    [accelerator] = encoder.optimization.execution_accelerators.gpu_execution_accelerator
    assert (accelerator.name, accelerator.parameters["precision_mode"]) == ("tensorrt", "FP16")
    assert [each.batch_size for each in encoder.model_warmup] == [1, encoder.max_batch_size]
    assert encoder.parameters == config(SHIPPED, "encoder").parameters
    assert config(tmp_path, "detector") == config(SHIPPED, "detector")

    stage_models(tmp_path)
    assert config(tmp_path, "encoder") == config(SHIPPED, "encoder")


def test_weights_that_their_config_does_not_name_are_refused(tmp_path):
    source = shutil.copytree(SHIPPED, tmp_path / "source")
    shutil.copy(source / "teacher/1/model.onnx", source / "student/1")
    with pytest.raises(InputError, match="student has other weights"):
        stage_models(tmp_path / "copy", str(source))


def test_a_later_version_that_triton_would_prefer_is_refused(tmp_path):
    source = shutil.copytree(SHIPPED, tmp_path / "source")
    shutil.copytree(source / "teacher/1", source / "student/2")
    with pytest.raises(InputError, match=r"student/2/model\.onnx is not version 1"):
        stage_models(tmp_path / "copy", str(source))


def test_a_wrong_source_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a model repository"):
        stage_models(tmp_path, str(SHIPPED / "student"))
