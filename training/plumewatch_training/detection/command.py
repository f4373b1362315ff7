"""`plumewatch train detector`."""

from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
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
from plumewatch_training.detection.network import Backbone, Yolo
from plumewatch_training.export import export
from plumewatch_training.footage import load_footage
from plumewatch_training.loop import Run, fit, run_folder
from plumewatch_training.takes.studio import Studio
from plumewatch_training.takes.take import Take

_SIDES = {"mobile": 192, "darknet53": 416}
_NAMES = {"mobile": "MobileNetV4 conv small", "darknet53": "Darknet-53"}
_TILES = 6
_SUMMARY = """YOLOv3 (three scales, nine anchors fitted to the data) on {}.
It takes a frame and the view's background, and gives the 60 best boxes with a smoke score and a
fire score."""


def detector(
    data: options.Data,
    models: options.Models = options.MODELS,
    runs: options.Runs = options.RUNS,
    steps: options.Steps = 8000,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    pretrained: options.Pretrained = True,
    backbone: Annotated[Backbone, typer.Option(help="darknet53 needs a GPU.")] = "mobile",
    batch: Annotated[int, typer.Option(min=2, help="Crops in a step.")] = 24,
) -> None:
    """Train YOLOv3, which finds candidates."""
    runs = run_folder(runs, data, steps, seed, pretrained, backbone, batch)
    side = _SIDES[backbone]
    footage = load_footage(data, "train")
    studio = Studio(footage)
    random = np.random.default_rng(seed)
    truths = (studio.with_background(random, side).truth for _ in range(min(steps * 50, 1500)))
    anchors = fit_anchors([box for truth in truths for _, box in truth.boxes])
    torch.manual_seed(seed)
    model = Yolo(torch.from_numpy(anchors), pretrained, backbone)
    model.to(memory_format=torch.channels_last)

    def stacked(groups: list[list[Take]], columns: int) -> list[Array]:
        samples = []
        for takes in groups:
            image, past = (mosaic([take.frames[i] for take in takes], columns) for i in (-1, 0))
            inputs = detector_inputs(image, past if takes[0].ages[0] else None)
            targets = targets_for([take.truth for take in takes], anchors, side, columns)
            samples.append([*inputs.values(), targets])
        return [np.stack(column) for column in zip(*samples, strict=True)]

    def crops(random: Generator) -> list[Array]:
        return stacked([[studio.with_background(random, side)] for _ in range(batch)], columns=1)

    def mosaics(random: Generator) -> list[Array]:
        return stacked(_alike_in_past(studio, random, side, batch // _TILES), columns=3)

    def loss_of(image: Tensor, background: Tensor, known: Tensor, targets: Tensor) -> Tensor:
        return yolo_loss(model.predict(image, background, known), targets)

    # In a small crop, every cell is near an edge. Mosaics, at the end, prepare it for frames.
    run = Run(runs / f"{MODEL}.pt", steps, 1.2e-3, seed=seed, device=device)
    is_small = backbone == "mobile" and batch >= _TILES
    fit(model, crops, loss_of, run, until=steps * 3 // 4 if is_small else None)
    fit(model, mosaics, loss_of, run)
    export_detector(model, models)
    figures = detector_figures(OnnxInference(Bundle(models)), load_footage(data, "val"))
    command = f"plumewatch train detector DATA --steps {steps} --seed {seed}"
    command += f" --backbone {backbone} --batch {batch}"
    summary = _SUMMARY.format(_NAMES[backbone] + ", from timm's ImageNet weights" * pretrained)
    write_card(models / MODEL, summary, command, figures, data, (item.row for item in footage))


def _alike_in_past(studio: Studio, random: Generator, side: int, count: int) -> list[list[Take]]:
    """A batch in groups, in each of which all takes have a background or none has."""
    waiting: dict[bool, list[Take]] = {True: [], False: []}
    groups: list[list[Take]] = []
    while len(groups) < count:
        take = studio.with_background(random, side)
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
