import numpy as np
import pytest
import torch
from torch import nn
from typer.testing import CliRunner

from plumewatch.evaluation.manifests import read_stills
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.quadtree.networks import CLASSIFIER, SEGMENTER
from plumewatch_training.cli import app
from plumewatch_training.loop import load_trained
from plumewatch_training.segmentation.examples import still_example
from plumewatch_training.segmentation.hard_windows import HardWindows
from plumewatch_training.segmentation.losses import Pair, mask_loss
from plumewatch_training.segmentation.networks import _FixedFilter
from plumewatch_training.segmentation.windows import Windows
from tests.segmentation.pictures import burning


def test_training_exports_what_it_learnt(drawn_data, tmp_path):
    models = tmp_path / "models"
    options = ["--models", models, "--runs", tmp_path, "--steps", 2, "--no-pretrained"]
    result = CliRunner().invoke(
        app, list(map(str, ["segmentation", drawn_data, *options])), catch_exceptions=False
    )
    assert result.exit_code == 0

    torch.manual_seed(0)
    pair = Pair(pretrained=False)
    windows = np.stack([burning(192, 192, (x, 96))[0] for x in (60, 90, 130)])
    networks = {SEGMENTER: pair.segmenter, CLASSIFIER: pair.classifier}
    untrained = {name: next(net.parameters()).clone() for name, net in networks.items()}
    load_trained(pair, next(tmp_path.glob("*/segmentation-hard.pt")))
    first_stage = Pair(pretrained=False)
    load_trained(first_stage, next(tmp_path.glob("*/segmentation.pt")))
    first, second = first_stage.segmenter.state_dict(), pair.segmenter.state_dict()
    pair.segmenter.load_state_dict({key: (first[key] + second[key]) / 2 for key in first})
    for name, network in networks.items():
        assert not torch.equal(untrained[name], next(network.parameters()))
        expected = network(torch.from_numpy(windows)).sigmoid().detach().numpy()
        served = OnnxInference(Bundle(models)).run(name, windows=windows)
        np.testing.assert_allclose(served, expected, atol=0.01 * np.ptp(expected) + 1e-6)
        assert "fire: IoU" in (models / name / "README.md").read_text()


def test_labels_follow_their_pixels_through_cuts_and_flips(drawn_data):
    windows = Windows([still_example(read_stills(drawn_data, "train")[0])])
    pixels, labels = windows.batch(np.random.default_rng(0))
    red, fire = pixels[..., 0] > 150, labels[..., 0] > 127
    assert (red & fire).sum() / (red | fire).sum() > 0.9
    assert (labels[..., 2] == 255).all()
    assert not labels[..., 3].any(), "smoke is not labelled in this still"


def test_hard_windows_label_the_flames_that_they_dim_veil_and_shrink(drawn_data):
    fire_still, *_, clear_still = read_stills(drawn_data, "train")
    windows = HardWindows([still_example(fire_still), still_example(clear_still)])
    random, checked = np.random.default_rng(0), 0
    for _ in range(5):
        for pixels, labels in zip(*windows.batch(random), strict=True):
            redness = pixels[..., 0].astype(int) - pixels[..., 2]
            fire, rest = labels[..., 0] > 200, labels[..., 0] == 0
            if fire.sum() > 100 and rest.sum() > 100:
                assert np.median(redness[fire]) > np.median(redness[rest])
                checked += 1
    assert checked > 20


def test_unlabelled_pixels_teach_nothing():
    logits = torch.zeros(1, 2, 8, 8, requires_grad=True)
    trust = torch.zeros(1, 2, 8, 8)
    trust[:, 0, :4] = 1
    mask_loss(logits, torch.ones_like(trust), trust).backward()
    assert torch.equal(logits.grad < 0, trust > 0) and not logits.grad[trust == 0].any()


def test_a_fixed_filter_passes_the_true_gradient():
    torch.manual_seed(0)
    conv = nn.Conv2d(4, 4, 7, padding=3, groups=4)
    features = torch.randn(2, 4, 9, 9, requires_grad=True)
    true, ours = (
        torch.autograd.grad(layer(features).square().sum(), features)[0].numpy()
        for layer in (conv, _FixedFilter(conv))
    )
    assert ours == pytest.approx(true, abs=1e-5)
