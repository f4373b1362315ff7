"""`plumewatch train detector`."""

from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.tube_builder.detector import MODEL, detector_inputs
from plumewatch.vision.arrays import Array
from plumewatch_training import options
from plumewatch_training.cards import write_card
from plumewatch_training.detection.figures import detector_figures
from plumewatch_training.detection.loss import fit_anchors, mosaic, targets_for, yolo_loss
from plumewatch_training.detection.network import Yolo
from plumewatch_training.export import export
from plumewatch_training.footage import load_footage
from plumewatch_training.loop import Run, fit, run_folder
from plumewatch_training.takes.studio import Studio
from plumewatch_training.takes.take import Take

_SIDE = 192
_BATCH = 24
_TILES = 6
_SUMMARY = """YOLOv3 (three scales, nine anchors fitted to the data) on MobileNetV4 conv small, from
timm's ImageNet weights. It takes a frame and the view's background, and gives the 60 best boxes
with a smoke score and a fire score."""


def detector(
    data: options.Data,
    models: options.Models = options.MODELS,
    runs: options.Runs = options.RUNS,
    steps: options.Steps = 8000,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    pretrained: options.Pretrained = True,
) -> None:
    """Train YOLOv3, which finds candidates."""
    runs = run_folder(runs, data, steps, seed, pretrained)
    footage = load_footage(data, "train")
    studio = Studio(footage)
    random = np.random.default_rng(seed)
    truths = (studio.with_background(random, _SIDE).truth for _ in range(min(steps * _BATCH, 1500)))
    anchors = fit_anchors([box for truth in truths for _, box in truth.boxes])
    torch.manual_seed(seed)
    model = Yolo(torch.from_numpy(anchors), pretrained)
    model.to(memory_format=torch.channels_last)

    def stacked(groups: list[list[Take]], columns: int) -> list[Array]:
        samples = []
        for takes in groups:
            image, past = (mosaic([take.frames[i] for take in takes], columns) for i in (-1, 0))
            inputs = detector_inputs(image, past if takes[0].ages[0] else None)
            targets = targets_for([take.truth for take in takes], anchors, _SIDE, columns)
            samples.append([*inputs.values(), targets])
        return [np.stack(column) for column in zip(*samples, strict=True)]

    def crops(random: Generator) -> list[Array]:
        return stacked([[studio.with_background(random, _SIDE)] for _ in range(_BATCH)], columns=1)

    def mosaics(random: Generator) -> list[Array]:
        return stacked(_alike_in_past(studio, random), columns=3)

    def loss_of(image: Tensor, background: Tensor, known: Tensor, targets: Tensor) -> Tensor:
        return yolo_loss(model.predict(image, background, known), targets)

    # In a crop, every cell is near an edge. Mosaics, at the end, prepare it for whole frames.
    run = Run(runs / f"{MODEL}.pt", steps, 1.2e-3, seed=seed, device=device)
    fit(model, crops, loss_of, run, until=steps * 3 // 4)
    fit(model, mosaics, loss_of, run)
    export_detector(model, models)
    figures = detector_figures(OnnxInference(Bundle(models)), load_footage(data, "val"))
    command = f"plumewatch train detector DATA --steps {steps} --seed {seed}"
    write_card(models / MODEL, _SUMMARY, command, figures, data, (item.row for item in footage))


def _alike_in_past(studio: Studio, random: Generator) -> list[list[Take]]:
    """A batch in groups, in each of which all takes have a background or none has."""
    waiting: dict[bool, list[Take]] = {True: [], False: []}
    groups: list[list[Take]] = []
    while len(groups) < _BATCH // _TILES:
        take = studio.with_background(random, _SIDE)
        has_past = len(take.frames) > 1
        waiting[has_past].append(take)
        if len(waiting[has_past]) == _TILES:
            groups.append(waiting[has_past])
            waiting[has_past] = []
    return groups


def export_detector(model: Yolo, models: Path) -> None:
    example = detector_inputs(np.zeros((64, 96, 3), np.uint8), None)
    inputs = {name: torch.from_numpy(array[None]) for name, array in example.items()}
    free = {name: {1: "height", 2: "width"} for name in ("image", "background")}
    export(model, models / MODEL, inputs, "boxes", max_batch_size=8, free_axes=free)
