"""`plumewatch train resnet50` and `plumewatch train build-resnet50`."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import torch
import typer
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from plumewatch.errors import InputError
from plumewatch.evaluation.manifests import Split
from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.tube_builder.detector import MODEL as DETECTOR
from plumewatch.vision.arrays import Array
from plumewatch.vision.tubes import RESNET_CROP_SIZE
from plumewatch_training import options
from plumewatch_training.backbones import RESNET, resnet_trunk
from plumewatch_training.cards import write_card
from plumewatch_training.footage import read_rows
from plumewatch_training.loop import Run, fit, run_folder
from plumewatch_training.verification import mining
from plumewatch_training.verification.figures import figures
from plumewatch_training.verification.resnet import (
    LAYERS_FILE,
    ResNetEncoder,
    export_resnet,
    layers_digest,
    load_layers,
    save_layers,
)

_BATCH = 64
_SUMMARY = f"""ResNet50 at {RESNET_CROP_SIZE} px, {{}} the ImageNet weights `timm/{RESNET}`
(Apache-2.0), and two added layers of 2048 and 1024 with dropout. `{LAYERS_FILE}` holds those as
int8. It takes one crop, and gives the features that its LSTMs read."""


def resnet50(
    data: options.Data,
    models: options.Models = options.MODELS,
    runs: options.Runs = options.RUNS,
    steps: options.Steps = 600,
    crops: options.Crops = 8000,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    pretrained: options.Pretrained = True,
    trunk: options.Trunk = None,
    train_trunk: Annotated[bool, typer.Option(help="Fine-tune the trunk too. Use a GPU.")] = False,
) -> None:
    """Train the layers that are added to ResNet50. Train its LSTMs again after it."""
    torch.manual_seed(seed)
    model = ResNetEncoder(resnet_trunk(pretrained, trunk)).to(device)
    inference, detector = OnnxInference(Bundle(models)), Bundle(models).weights(DETECTOR)
    mined = run_folder(runs, data, detector, "pixels" if train_trunk else model.trunk_digest())

    def mine(split: Split, name: str, count: int) -> tuple[Array, Array]:
        """Crops; or, for a frozen trunk, its features of them."""
        studio, lengths = mining.lazy_studio(data, split), mining.short_length

        def samples(random: Generator) -> Iterator[tuple[Array, int]]:
            tubes = mining.labelled_tubes(studio(), inference, random, lengths, RESNET_CROP_SIZE)
            for tube, label in tubes:
                if label != mining.UNLABELLED:
                    last = tube[-1:]
                    yield (last if train_trunk else model.pool_quickly(last, device))[0], label

        return mining.mine(mined / name, count, seed, samples)

    inputs, labels = mine("train", "crops", crops)
    held_out, truth = mine("val", "val-crops", crops // 20)
    trained = model if train_trunk else torch.nn.Sequential(model.added, model.classifier)

    def logits(of: ResNetEncoder, samples: Tensor) -> Tensor:
        found: Tensor = of.classifier(of(samples) if train_trunk else of.added(samples.float()))
        return found

    def batch(random: Generator) -> list[Array]:
        picks = mining.balanced_picks(labels, _BATCH, random)
        return [inputs[picks], labels[picks]]

    def loss_of(samples: Tensor, label: Tensor) -> Tensor:
        return functional.cross_entropy(logits(model, samples), label, label_smoothing=0.05)

    checkpoint = run_folder(mined, data, steps, crops, seed, model.trunk_digest()) / "resnet50.pt"
    fit(trained, batch, loss_of, Run(checkpoint, steps, 2e-4, seed=seed, device=device))
    folder = models / "resnet50"
    save_layers(model.cpu(), folder / LAYERS_FILE, with_trunk=train_trunk or not pretrained)
    stored = _build(models, trunk)
    with torch.no_grad():
        said = torch.cat([logits(stored, part) for part in torch.from_numpy(held_out).split(16)])
    summary = _SUMMARY.format("fine-tuned from" if train_trunk else "frozen at")
    command = f"plumewatch train resnet50 DATA --steps {steps} --crops {crops} --seed {seed}"
    command += " --train-trunk" * train_trunk
    measured = figures(said, truth, "crops")
    write_card(folder, summary, command, measured, data, read_rows(data, "train"))


def build_resnet50(
    models: Annotated[
        Path,
        typer.Option(file_okay=False, help="Added to. A new one starts from the shipped models."),
    ],
    parts: Annotated[
        Path, typer.Option(help="The added layers and their LSTMs, as in the source tree.")
    ] = SHIPPED.parent / "resnet50_parts",
    trunk: options.Trunk = None,
) -> None:
    """Join ResNet50 from the hub to its trained layers, in a model repository."""
    layers = parts / "resnet50" / LAYERS_FILE
    if not layers.is_file():
        raise InputError(f"{layers} is missing: give --parts the source tree's resnet50_parts")
    if (models / "resnet50").exists():
        raise InputError(f"{models} already has resnet50: name a new folder")
    model = load_layers(layers, trunk)
    if not any(models.glob("*/config.pbtxt")):
        shutil.copytree(SHIPPED, models, dirs_exist_ok=True)
    export_resnet(model, models, layers_digest(layers))
    shutil.copytree(parts, models, dirs_exist_ok=True)
    Bundle(models, "resnet50").check_pair()
    typer.echo(f"Use it with PLUMEWATCH_MODELS={models} PLUMEWATCH_ENCODER=resnet50")


def _build(models: Path, trunk: Path | None) -> ResNetEncoder:
    """From the stored int8 layers, so that the LSTMs learn on just what is served."""
    layers = models / "resnet50" / LAYERS_FILE
    model = load_layers(layers, trunk)
    export_resnet(model, models, layers_digest(layers))
    return model
