"""One contract for inference, on ONNX Runtime and on Triton; and what Triton adds to it."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from google.protobuf import text_format
from tritonclient.grpc import InferenceServerClient, model_config_pb2
from tritonclient.utils import InferenceServerException

from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.inference.caller import CallerLeft, on_behalf_of
from plumewatch.inference.embedded import OnnxInference
from plumewatch.inference.triton import Refused, TritonInference
from plumewatch.runtime.faults import Unavailable
from tests.stack import servers

CONFIGS = {
    file.parent.name: text_format.Parse(file.read_text(), model_config_pb2.ModelConfig())
    for file in sorted(SHIPPED.glob("*/config.pbtxt"))
}
REFERENCE = OnnxInference(Bundle())


@pytest.fixture(params=["onnxruntime", "triton"])
def inference(request):
    if request.param == "onnxruntime":
        return OnnxInference(Bundle())
    return TritonInference(Bundle(), request.getfixturevalue("triton").address)


def inputs(model, count):
    rng, tensors = np.random.default_rng(0), CONFIGS[model].model_warmup[0].inputs
    return {
        name: rng.integers(0, 256, (count, *tensor.dims), np.uint8)
        if tensor.data_type == model_config_pb2.TYPE_UINT8
        else rng.random((count, *tensor.dims), np.float32)
        for name, tensor in tensors.items()
    }


@pytest.mark.parametrize("model", CONFIGS)
def test_a_batch_over_the_limit_gives_what_its_rows_give_alone(inference, model):
    count = CONFIGS[model].max_batch_size + 1
    batch = inputs(model, count)
    output = inference.run(model, **batch)
    assert len(output) == count
    for row in (0, count - 1):
        [alone] = REFERENCE.run(model, **{name: array[[row]] for name, array in batch.items()})
        assert output.dtype == alone.dtype
        np.testing.assert_allclose(output[row], alone, atol=1 if alone.dtype == np.uint8 else 1e-2)


def test_threads_that_share_it_each_get_their_own_answer(inference):
    rows = inputs("student", 24)["features"]
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(lambda row: inference.run("student", features=row[None])[0], rows))
    np.testing.assert_allclose(answers, REFERENCE.run("student", features=rows), atol=1e-5)


def test_triton_batches_and_warms_every_network_and_lets_none_be_changed(triton):
    client = InferenceServerClient(triton.address)
    assert {"detector", "encoder", "student", "teacher"} < CONFIGS.keys()
    for model in CONFIGS:
        config = client.get_model_config(model).config
        assert client.is_model_ready(model)
        assert config.HasField("dynamic_batching")
        assert config.model_warmup
    with pytest.raises(InferenceServerException, match="not allowed"):
        client.unload_model("student")


def test_triton_with_another_bundle_is_not_used(triton, tmp_path):
    shutil.copytree(SHIPPED, tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("1"))
    config = tmp_path / "encoder/config.pbtxt"
    config.write_text(config.read_text().replace('string_value: "', 'string_value: "other'))
    with pytest.raises(Unavailable, match="another bundle's encoder"):
        TritonInference(Bundle(tmp_path), triton.address).run("student", **inputs("student", 1))


def test_a_bad_input_is_poison_but_a_model_that_always_fails_is_an_outage(triton, tmp_path):
    with pytest.raises(Refused, match="unexpected shape"):
        TritonInference(Bundle(), triton.address).run("student", features=np.zeros((1, 2, 3), "f4"))

    broken = shutil.copytree(SHIPPED / "student", tmp_path / "broken/student")
    shutil.copytree(broken, tmp_path / "ours/student")
    shutil.copy(Bundle().weights("encoder"), broken / "1")
    config = model_config_pb2.ModelConfig.FromString(CONFIGS["student"].SerializeToString())
    config.ClearField("model_warmup")
    (broken / "config.pbtxt").write_text(text_format.MessageToString(config))
    with servers.triton(tmp_path, broken.parent) as server:
        inference = TritonInference(Bundle(tmp_path / "ours"), server.address)
        inference.check()
        with pytest.raises(Unavailable):
            inference.run("student", **inputs("student", 1))
        with pytest.raises(Unavailable):
            inference.check()


def test_a_passing_fault_loses_no_request(triton):
    (flag := triton.log.with_name("fail-once")).touch()
    TritonInference(Bundle(), triton.address).run("student", **inputs("student", 1))
    assert not flag.exists()


class Caller:
    def __init__(self, leaves_s=1e9, deadline_s=1e9):
        self.leaves_s, self.deadline_s = (time.monotonic() + s for s in (leaves_s, deadline_s))

    def is_active(self):
        return time.monotonic() < self.leaves_s

    def time_remaining(self):
        return self.deadline_s - time.monotonic()


def test_triton_drops_the_queued_work_of_a_caller_who_left(tmp_path):
    # This Triton holds a lone request in its queue for 3 s, in the hope of a batch.
    config = shutil.copytree(SHIPPED / "student", tmp_path / "models/student") / "config.pbtxt"
    waiting = "dynamic_batching { max_queue_delay_microseconds: 3000000 }"
    config.write_text(config.read_text().replace("dynamic_batching {}", waiting))
    with servers.triton(tmp_path, tmp_path / "models") as triton:
        inference = TritonInference(Bundle(tmp_path / "models"), triton.address)
        inference.check()
        for ending in ("leaves_s", "deadline_s"):
            with on_behalf_of(Caller(**{ending: 0.4})), pytest.raises(CallerLeft):
                inference.run("student", **inputs("student", 4))
        inference.run("student", **inputs("student", 1))
        client = InferenceServerClient(triton.address)
        [counts] = client.get_inference_statistics("student").model_stats
    assert [batch.batch_size for batch in counts.batch_stats] == [1]
    assert counts.inference_stats.fail.count == 2
