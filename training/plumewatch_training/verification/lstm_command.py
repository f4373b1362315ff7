"""`plumewatch train lstm`: the teacher on set A, then the student on the larger set B."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from plumewatch.evaluation.counts import Counts
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.tube_builder.detector import MODEL as DETECTOR
from plumewatch.tube_builder.verifier import ENCODER, STUDENT, TEACHER, encode_tube
from plumewatch.vision.arrays import Array
from plumewatch.vision.tubes import TUBE_LENGTH
from plumewatch_training import options
from plumewatch_training.cards import write_card
from plumewatch_training.export import export
from plumewatch_training.footage import Footage, load_footage
from plumewatch_training.loop import Run, fit, run_folder
from plumewatch_training.takes.studio import Studio
from plumewatch_training.verification import mining, networks
from plumewatch_training.verification.networks import TubeLstm

TEMPERATURE = 2
ALPHA = 0.5
_SET_A = 0.6  # of the labelled tubes; set B is all of them, and the unlabelled ones
_BATCH = 64
_SUMMARIES = {
    TEACHER: "Three LSTM layers of 128 cells, trained on the hard labels of set A.",
    STUDENT: "One LSTM layer of 24 cells, trained on set B with the teacher's soft labels "
    f"(T = {TEMPERATURE}, alpha = {ALPHA}). Tubes with no hard label are model-labelled.",
}


def lstm(
    data: options.Data,
    models: options.Models = options.MODELS,
    runs: options.Runs = options.RUNS,
    steps: options.Steps = 800,
    tubes: Annotated[int, typer.Option(min=32, help="How many tubes to learn from.")] = 8000,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
) -> None:
    """Train the teacher and the student LSTM on tubes at the detector's candidates."""
    mined = run_folder(runs, data, *map(Bundle(models).weights, (DETECTOR, ENCODER)))
    runs = run_folder(mined, data, steps, tubes, seed)
    footage = load_footage(data, "train")
    inference = OnnxInference(Bundle(models))
    features, labels = _mine_tubes(footage, inference, mined / "tubes", tubes, seed)
    held_out = _mine_tubes(
        load_footage(data, "val"), inference, mined / "val-tubes", tubes // 8, seed
    )

    torch.manual_seed(seed)
    teacher, student = networks.teacher(), networks.student()
    labelled = np.flatnonzero(labels != mining.UNLABELLED)
    set_a, set_b = labelled[: int(_SET_A * len(labelled))], np.arange(len(labels))

    def train(
        name: str, model: TubeLstm, members: Array, targets: Array, loss: Callable[..., Tensor]
    ) -> None:
        def batch(random: Generator) -> list[Array]:
            picks = members[mining.balanced_picks(labels[members], _BATCH, random)]
            return [features[picks], targets[picks], labels[picks]]

        def loss_of(tube: Tensor, target: Tensor, label: Tensor) -> Tensor:
            return loss(model.logits(tube.float()), target, label)

        fit(model, batch, loss_of, Run(runs / f"{name}.pt", steps, seed=seed, device=device))
        export_lstm(model, models / name)
        summary = f"{_SUMMARIES[name]} It reads only the features of the encoder beside it."
        command = f"plumewatch train lstm DATA --steps {steps} --tubes {tubes} --seed {seed}"
        rows = (item.row for item in footage)
        write_card(models / name, summary, command, _figures(model, *held_out), data, rows)

    train(TEACHER, teacher, set_a, labels, _hard_loss)
    train(STUDENT, student, set_b, _logits(teacher, features).numpy(), distillation_loss)


def distillation_loss(logits: Tensor, teacher_logits: Tensor, labels: Tensor) -> Tensor:
    """Equation 4 of the paper. A tube with no hard label takes the teacher's."""
    hard = torch.where(labels == mining.UNLABELLED, teacher_logits.argmax(dim=1), labels)
    soft = functional.cross_entropy(logits / TEMPERATURE, (teacher_logits / TEMPERATURE).softmax(1))
    return ALPHA * functional.cross_entropy(logits, hard) + (1 - ALPHA) * soft


def export_lstm(model: TubeLstm, folder: Path) -> None:
    inputs = {"features": torch.zeros(1, TUBE_LENGTH, networks.FEATURES)}
    export(model, folder, inputs, "probabilities", max_batch_size=32)


def _hard_loss(logits: Tensor, labels: Tensor, _: Tensor) -> Tensor:
    return functional.cross_entropy(logits, labels, label_smoothing=0.05)


def _mine_tubes(
    footage: list[Footage], inference: OnnxInference, folder: Path, count: int, seed: int
) -> tuple[Array, Array]:
    studio = Studio(footage, mining.SHARES)

    def length_of(random: Generator) -> int:
        # Short tubes cause most false alarms, and full ones are what a camera mostly gives.
        limit = TUBE_LENGTH if random.random() < 0.6 else 6
        return TUBE_LENGTH if random.random() < 0.25 else int(random.integers(1, limit + 1))

    def encoded(random: Generator) -> Iterator[tuple[Array, int]]:
        for tube, label in mining.labelled_tubes(studio, inference, random, length_of):
            yield encode_tube(inference, tube).astype(np.float16), label

    return mining.mine(folder, count, seed, encoded)


def _logits(model: TubeLstm, features: Array) -> Tensor:
    with torch.no_grad():
        return torch.cat(
            [model.logits(part.float()) for part in torch.from_numpy(features).split(256)]
        )


def _figures(model: TubeLstm, features: Array, labels: Array) -> dict[str, str]:
    known = labels != mining.UNLABELLED
    said = _logits(model, features[known]).argmax(dim=1).tolist()
    rates = Counts.of(zip(labels[known] == mining.WILDFIRE, said, strict=True)).rates()
    figures = {f"{name}, on {len(said)} augmented tubes": f"{v:.3f}" for name, v in rates.items()}
    return {"parameters": f"{networks.count_parameters(model):,}", **figures}
