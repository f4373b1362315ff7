import numpy as np
import pytest
import torch

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch_training.detection.command import export_detector
from plumewatch_training.detection.loss import fit_anchors, targets_for, yolo_loss
from plumewatch_training.detection.network import Yolo
from plumewatch_training.footage import FIRE, SMOKE, Truth
from plumewatch_training.loop import Run, fit
from plumewatch_training.verification import networks
from plumewatch_training.verification.distillation import distillation_loss, export_lstm
from plumewatch_training.verification.encoder_command import export_encoder

ANCHORS = np.geomspace(10, 150, 9, dtype=np.float32)[:, None].repeat(2, axis=1)


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def pictures(*shape):
    return torch.randint(256, shape, dtype=torch.uint8)


def both_outputs(model, export, models, name, **inputs):
    # Untrained batch norms would shrink every output to nearly nothing, and any export would pass.
    with torch.no_grad():
        for _ in range(30):
            model.train()(*inputs.values())
        export(model, models)
        expected = model(*inputs.values()).numpy()
    arrays = {key: tensor.numpy() for key, tensor in inputs.items()}
    return OnnxInference(Bundle(models)).run(name, **arrays), expected


def test_the_lstms_have_the_papers_sizes():
    assert networks.count_parameters(networks.teacher()) == 861_186
    assert networks.count_parameters(networks.student()) == 102_146


def test_the_exported_detector_matches_pytorch_at_another_size(tmp_path):
    inputs = {name: pictures(2, 128, 160, 3) for name in ("image", "background")}
    known = torch.tensor([[1], [0]], dtype=torch.uint8)
    model = Yolo(torch.from_numpy(ANCHORS))
    got, expected = both_outputs(
        model, export_detector, tmp_path, "detector", **inputs, has_background=known
    )
    for boxes, wanted in zip(got, expected, strict=True):
        for box in boxes[:20]:  # near ties may swap places
            twin = wanted[np.abs(wanted[:, :4] - box[:4]).sum(axis=1).argmin()]
            assert box[:4] == pytest.approx(twin[:4], abs=0.5)
            assert box[4:] == pytest.approx(twin[4:], rel=0.02)


def test_the_exported_encoder_matches_pytorch(tmp_path):
    inputs = {name: pictures(9, 96, 96, 3) for name in ("crop", "reference")}
    got, expected = both_outputs(networks.Encoder(), export_encoder, tmp_path, "encoder", **inputs)
    assert got.shape == (9, 1024)
    assert np.abs(got - expected).mean() < 0.03 * expected.std()


@pytest.mark.parametrize("cell", ["lstm", "gru", "bilstm"])
@pytest.mark.parametrize("build", [networks.teacher, networks.student])
def test_an_exported_verifier_matches_pytorch(build, cell, tmp_path):
    def export(model, models):
        export_lstm(model, models / "lstm", features="")

    got, expected = both_outputs(
        build(cell), export, tmp_path, "lstm", features=torch.randn(3, 30, 1024)
    )
    assert np.abs(got - expected).max() < 0.05 * np.ptp(expected[:, 1])


def test_anchors_are_fitted_to_the_boxes():
    boxes = [(5, 5, 5 + width, 5 + height) for width, height in ANCHORS] * 10
    assert fit_anchors(boxes) == pytest.approx(ANCHORS, rel=0.01)


def test_a_class_that_is_not_labelled_is_not_punished():
    truth = Truth([(SMOKE, (20, 20, 40, 36))], complete=(True, False))
    targets = torch.from_numpy(targets_for([truth], ANCHORS, 64))[None]
    perfect = targets[..., :6].clone()

    def loss_with_everywhere(kind):
        predictions = perfect.clone()
        predictions[..., 4 + kind] = 0.9
        return yolo_loss(predictions, targets)

    assert targets[..., 4].sum() == 8
    assert loss_with_everywhere(FIRE) < 1e-4
    assert loss_with_everywhere(SMOKE) > 1


def test_a_tiles_targets_move_with_it_in_a_mosaic():
    box, moved = (20, 20, 40, 36), (84, 20, 104, 36)
    tiles = [Truth(), Truth([(SMOKE, box)]), Truth(), Truth()]
    tiled = targets_for(tiles, ANCHORS, 64, columns=2)
    whole = targets_for([Truth([(SMOKE, moved)])], ANCHORS, 128)
    assert (tiled[:, 4:] == whole[:, 4:]).all()
    assert (tiled[whole[:, 4] > 0] == whole[whole[:, 4] > 0]).all()


def test_the_student_is_drawn_to_the_teacher_where_there_is_no_label():
    teacher, unlabelled = torch.tensor([[0.0, 2.0]]), torch.tensor([-1])
    assert distillation_loss(teacher, teacher, unlabelled) == pytest.approx(0.3546, abs=1e-3)
    assert distillation_loss(-teacher, teacher, unlabelled) > 1


def test_a_resumed_run_ends_as_an_unbroken_one(tmp_path, monkeypatch):
    monkeypatch.setattr("plumewatch_training.loop._CHECKPOINT_EVERY_S", -1)
    drawn = []

    def train(name, stop_at=None):
        torch.manual_seed(0)
        model = torch.nn.Sequential(torch.nn.Dropout(), torch.nn.Linear(4, 1))

        def batch(random):
            if len(drawn) == stop_at:
                raise KeyboardInterrupt
            drawn.append(name)
            return [random.standard_normal((8, 4), np.float32)]

        fit(model, batch, lambda x: model(x).square().mean(), Run(tmp_path / name, 40))
        return model[1].weight

    with pytest.raises(KeyboardInterrupt):
        train("broken", stop_at=15)
    assert torch.equal(train("broken"), train("unbroken"))
    assert drawn.count("broken") == 40
