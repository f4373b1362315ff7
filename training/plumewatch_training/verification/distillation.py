"""The teacher learns from set A, and the student from the teacher's answers on the larger set B."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn import functional

from plumewatch.inference.bundle import Bundle
from plumewatch.vision.arrays import Array
from plumewatch.vision.tubes import TUBE_LENGTH
from plumewatch_training.export import export
from plumewatch_training.loop import Run, fit, run_folder
from plumewatch_training.verification import mining, networks
from plumewatch_training.verification.networks import Cell, TubeLstm
from plumewatch_training.verification.tube_sets import TubeSets

TEMPERATURE = 2
ALPHA = 0.5
WEIGHTS_FILE = "weights.npz"
_SET_A = 0.6  # of the labelled tubes; set B is all of them, and the unlabelled ones
_BATCH = 64


@dataclass(frozen=True)
class School:
    features: Array
    labels: Array
    run: Run
    """Its checkpoint is the folder for all of them."""

    @classmethod
    def of(cls, sets: TubeSets, tubes: int, steps: int) -> "School":
        features = sets.bundle.features_of(sets.bundle.encoder_model)
        detector = sets.bundle.weights("detector")
        folder = run_folder(sets.runs, sets.data, detector, features, steps, tubes, sets.seed)
        run = Run(folder, steps, seed=sets.seed, device=sets.device)
        return cls(*sets.mine("train", tubes), run)

    def teacher(self, cell: Cell) -> TubeLstm:
        torch.manual_seed(self.run.seed)
        labelled = np.flatnonzero(self.labels != mining.UNLABELLED)
        set_a = labelled[: int(_SET_A * len(labelled))]
        return self.train(f"{cell}-teacher", networks.teacher(cell), set_a, self.labels, _hard_loss)

    def student(self, cell: Cell, teacher_cell: Cell) -> TubeLstm:
        soft = logits_of(self.teacher(teacher_cell), self.features).numpy()
        torch.manual_seed(self.run.seed)
        name, set_b = f"{cell}-student-of-{teacher_cell}", np.arange(len(self.labels))
        return self.train(name, networks.student(cell), set_b, soft, distillation_loss)

    def train(
        self,
        name: str,
        model: TubeLstm,
        members: Array,
        targets: Array,
        loss: Callable[..., Tensor],
    ) -> TubeLstm:
        def batch(random: Generator) -> list[Array]:
            picks = members[mining.balanced_picks(self.labels[members], _BATCH, random)]
            return [self.features[picks], targets[picks], self.labels[picks]]

        def loss_of(tube: Tensor, target: Tensor, label: Tensor) -> Tensor:
            return loss(model.logits(tube.float()), target, label)

        fit(model, batch, loss_of, replace(self.run, checkpoint=self.run.checkpoint / f"{name}.pt"))
        return model


def distillation_loss(logits: Tensor, teacher_logits: Tensor, labels: Tensor) -> Tensor:
    """Equation 4 of the paper. A tube with no hard label takes the teacher's."""
    hard = torch.where(labels == mining.UNLABELLED, teacher_logits.argmax(dim=1), labels)
    soft = functional.cross_entropy(logits / TEMPERATURE, (teacher_logits / TEMPERATURE).softmax(1))
    return ALPHA * functional.cross_entropy(logits, hard) + (1 - ALPHA) * soft


def _hard_loss(logits: Tensor, labels: Tensor, _: Tensor) -> Tensor:
    return functional.cross_entropy(logits, labels, label_smoothing=0.05)


def logits_of(model: TubeLstm, features: Array) -> Tensor:
    with torch.no_grad():
        parts = torch.from_numpy(features).split(256)
        return torch.cat([model.logits(part.float()) for part in parts])


def export_lstm(model: TubeLstm, folder: Path, features: str) -> None:
    inputs = {"features": torch.zeros(1, TUBE_LENGTH, networks.FEATURES)}
    export(model, folder, inputs, "probabilities", max_batch_size=32, features=features)


def export_student(model: TubeLstm, cell: Cell, bundle: Bundle) -> None:
    """With its weights as PyTorch names them, for `load_student`."""
    folder = bundle.path / bundle.verifier_model
    export_lstm(model, folder, bundle.features_of(bundle.encoder_model))
    arrays = {name: tensor.half().numpy() for name, tensor in model.state_dict().items()}
    np.savez(folder / WEIGHTS_FILE, allow_pickle=False, cell=np.array(cell), **arrays)


def load_student(bundle: Bundle) -> tuple[TubeLstm, Cell]:
    with np.load(bundle.path / bundle.verifier_model / WEIGHTS_FILE) as saved:
        cell = saved["cell"].item()
        model = networks.student(cell)
        model.load_state_dict({name: torch.from_numpy(saved[name]) for name in model.state_dict()})
    return model.eval(), cell
