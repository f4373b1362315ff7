"""`plumewatch train encoder`."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import cv2
import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from plumewatch.evaluation.manifests import Split
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.tube_builder.detector import MODEL as DETECTOR
from plumewatch.vision.arrays import Array
from plumewatch.vision.resizing import resize
from plumewatch.vision.tubes import CROP_SIZE, encoder_inputs
from plumewatch_training import options
from plumewatch_training.cards import write_card
from plumewatch_training.detection.network import Yolo
from plumewatch_training.export import export
from plumewatch_training.footage import read_rows
from plumewatch_training.loop import Run, fit, load_trained, run_folder
from plumewatch_training.takes.take import log_uniform
from plumewatch_training.verification import mining
from plumewatch_training.verification.figures import figures
from plumewatch_training.verification.networks import Encoder

_BATCH = 64
_SUMMARY = """MobileNetV4 conv small, from timm's ImageNet weights, and one layer of 1024. It takes
a 96 px crop and the same place five steps earlier, and gives the features that the LSTMs read. It
is fine-tuned to tell wildfire from the detector's other candidates."""


def encoder(
    data: options.Data,
    models: options.Models = options.MODELS,
    runs: options.Runs = options.RUNS,
    steps: options.Steps = 3000,
    crops: options.Crops = 40000,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    pretrained: options.Pretrained = True,
    start_from: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A detector.pt, whose backbone it takes."),
    ] = None,
) -> None:
    """Fine-tune the tube encoder on the detector's candidates. Train the LSTMs again after it."""
    mined = run_folder(runs, data, Bundle(models).weights(DETECTOR))
    runs = run_folder(mined, data, steps, crops, seed, pretrained, start_from)
    inference = OnnxInference(Bundle(models))
    pairs, labels = _mine_pairs(data, "train", inference, mined / "crops", crops, seed)
    torch.manual_seed(seed)
    model = Encoder(pretrained)
    if start_from:
        _take_backbone(model, start_from)
    model.to(memory_format=torch.channels_last)

    def batch(random: Generator) -> list[Array]:
        picks = mining.balanced_picks(labels, _BATCH, random)
        varied = np.stack([_varied(pairs[pick], random) for pick in picks])
        return [varied[:, 0], varied[:, 1], labels[picks]]

    def loss_of(crop: Tensor, reference: Tensor, label: Tensor) -> Tensor:
        logits = model.classifier(model(crop, reference))
        return functional.cross_entropy(logits, label, label_smoothing=0.05)

    fit(model, batch, loss_of, Run(runs / "encoder.pt", steps, 6e-4, seed=seed, device=device))
    export_encoder(model, models)
    held_out = _mine_pairs(data, "val", inference, mined / "val-crops", crops // 20, seed)
    command = f"plumewatch train encoder DATA --steps {steps} --crops {crops} --seed {seed}"
    command += " --start-from runs/RUN/detector.pt" if start_from else ""
    write_card(
        models / Bundle().encoder_model,
        _SUMMARY,
        command,
        _figures(model, *held_out),
        data,
        read_rows(data, "train"),
    )


def export_encoder(model: Encoder, models: Path) -> None:
    example = encoder_inputs(np.zeros((2, CROP_SIZE, CROP_SIZE, 3), np.uint8))
    inputs = {name: torch.from_numpy(array) for name, array in example.items()}
    export(
        model, models / Bundle().encoder_model, inputs, "features", max_batch_size=128, features=""
    )


def _take_backbone(model: Encoder, checkpoint: Path) -> None:
    detector = Yolo(torch.ones(9, 2))
    load_trained(detector, checkpoint)
    weights = detector.backbone.state_dict()
    # The detector's last input channel says that it has a background. Here that is a constant.
    stem = weights["conv_stem.weight"]
    weights["conv_stem.weight"] = stem[:, :-1]
    weights["conv_stem.bias"] = weights["conv_stem.bias"] + stem[:, -1].sum((1, 2))
    model.backbone.load_state_dict(weights)


def _mine_pairs(
    data: Path, split: Split, inference: OnnxInference, folder: Path, count: int, seed: int
) -> tuple[Array, Array]:
    studio = mining.lazy_studio(data, split)

    def pairs(random: Generator) -> Iterator[tuple[Array, int]]:
        for tube, label in mining.labelled_tubes(studio(), inference, random, mining.short_length):
            if label != mining.UNLABELLED:
                yield np.stack([crops[-1] for crops in encoder_inputs(tube).values()]), label

    return mining.mine(folder, count, seed, pairs)


def _varied(pair: Array, random: Generator) -> Array:
    """Each pair is seen several times, never twice alike."""
    width, height = random.integers(int(CROP_SIZE * 0.8), CROP_SIZE + 1, 2)
    x, y = random.integers(CROP_SIZE - width + 1), random.integers(CROP_SIZE - height + 1)
    tones = np.linspace(0, 1, 256)[None, :, None] ** log_uniform(random, 0.8, 1.25)
    curve = np.clip(tones * random.normal(255, 8, 3) + 0.5, 0, 255).astype(np.uint8)
    crops = (resize(crop[y : y + height, x : x + width], (CROP_SIZE, CROP_SIZE)) for crop in pair)
    varied = np.stack([cv2.LUT(crop, curve) for crop in crops])
    return varied[:, :, ::-1] if random.random() < 0.5 else varied


def _figures(model: Encoder, pairs: Array, labels: Array) -> dict[str, str]:
    with torch.no_grad():
        batches = torch.from_numpy(pairs).split(_BATCH)
        logits = torch.cat([model.classifier(model(each[:, 0], each[:, 1])) for each in batches])
    return figures(logits, labels, "crops")
