"""`plumewatch train segmentation`."""

import math
import shutil
from copy import deepcopy
from pathlib import Path

import torch
from torch import Tensor, nn

from plumewatch.errors import InputError
from plumewatch.evaluation.manifests import read_sequences, read_stills
from plumewatch.evaluation.segmentation import score_stills
from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.quadtree.networks import CLASSIFIER, KINDS, SEGMENTER, WINDOW_PX
from plumewatch.quadtree.segmenter import Segmenter
from plumewatch_training import options
from plumewatch_training.cards import write_card
from plumewatch_training.export import export
from plumewatch_training.loop import Run, fit, run_folder
from plumewatch_training.segmentation.examples import sequence_examples, still_example
from plumewatch_training.segmentation.hard_windows import HardWindows
from plumewatch_training.segmentation.losses import Pair
from plumewatch_training.segmentation.windows import Windows

_HARD_SHARE = 0.3
"""The second stage's steps, as a share of the first's."""
_SUMMARIES = {
    SEGMENTER: """A U-Net on ConvNeXt Atto, from timm's ImageNet weights. It takes a patch with its
surroundings at 192 px, and gives the probability of fire and of smoke at 96 px. Its weights
are the mean of two stages, the second on dim, veiled and tiny targets.""",
    CLASSIFIER: """SqueezeNet 1.1 with batch norm, distilled from `patch_segmenter` as that was
trained. It takes a picture of any size, with 128 px to a patch, and scores each 16 px cell for fire
and for smoke. It is trained to miss little, so its scores overstate the odds.""",
}


def segmentation(
    data: options.Data,
    models: options.Models = options.MODELS,
    runs: options.Runs = options.RUNS,
    steps: options.Steps = 10_000,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    pretrained: options.Pretrained = True,
) -> None:
    """Train the U-Net and the SqueezeNet of the quad-tree search.

    A second stage, of 30% as many steps again, is on dim, veiled and tiny targets.
    """
    stills = [still for still in read_stills(data, "train") if still.fire or still.smoke]
    sequences = read_sequences(data, "train")
    examples = [still_example(still) for still in stills]
    examples += [example for sequence in sequences for example in sequence_examples(sequence)]
    if not any(example.cutouts for example in examples):
        raise InputError(f"{data}: the train split of stills.jsonl has no fire or smoke mask")
    torch.manual_seed(seed)
    pair = Pair(pretrained)
    runs = run_folder(runs, data, steps, seed, pretrained)
    first = Run(runs / "segmentation.pt", steps, 4e-4, seed=seed, device=device)
    fit(pair, Windows(examples).batch, pair.loss, first)
    first_weights = deepcopy(pair.segmenter.state_dict())
    hard_steps = math.ceil(steps * _HARD_SHARE)
    second = Run(runs / "segmentation-hard.pt", hard_steps, 2e-4, seed=seed + 1, device=device)
    fit(pair, HardWindows(examples).batch, pair.loss, second)
    _move_halfway(pair.segmenter, first_weights)
    export_pair(pair, models)

    figures = _figures(data, Bundle(models))
    command = f"plumewatch train segmentation DATA --steps {steps} --seed {seed}"
    for name, summary in _SUMMARIES.items():
        write_card(models / name, summary, command, figures, data, [*stills, *sequences])


def _move_halfway(network: nn.Module, towards: dict[str, Tensor]) -> None:
    """The second stage alone blunts the U-Net on plain fires. The mean of both stages does not."""
    for name, weights in network.state_dict().items():
        if weights.is_floating_point():
            weights.add_(towards[name]).div_(2)


def export_pair(pair: Pair, models: Path) -> None:
    """A repository with no thresholds yet starts with the shipped ones."""
    inputs = {"windows": torch.zeros(1, WINDOW_PX, WINDOW_PX, 3, dtype=torch.uint8)}
    any_size = {"windows": {1: "height", 2: "width"}, "scores": {2: "rows", 3: "columns"}}
    networks = (SEGMENTER, pair.segmenter, None), (CLASSIFIER, pair.classifier, any_size)
    for name, network, free_axes in networks:
        export(nn.Sequential(network, nn.Sigmoid()), models / name, inputs, "scores", 64, free_axes)
    if not (models / "segmentation.json").exists():
        shutil.copy(SHIPPED / "segmentation.json", models)


def _figures(data: Path, bundle: Bundle) -> dict[str, str]:
    segmenter = Segmenter(OnnxInference(bundle), bundle)
    scores = score_stills(segmenter.segment, read_stills(data, "val"))
    templates = {
        "IoU of the search with both networks": "{iou} on {images} images",
        "negatives flagged": "{flagged} of {negatives}",
    }
    return {
        f"{kind}: {measure}": template.format(**scores[kind])
        for kind in KINDS
        for measure, template in templates.items()
    }
