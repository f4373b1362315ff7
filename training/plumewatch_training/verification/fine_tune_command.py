"""`plumewatch train fine-tune`: teaches the student from alarms that operators labelled."""

import shutil
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from plumewatch.cli.options import Models
from plumewatch.errors import InputError
from plumewatch.evaluation.counts import Counts
from plumewatch.evaluation.manifests import Clip, Sequence, Split, read_clips, read_sequences
from plumewatch.evaluation.scoring import labelled_candidates
from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.vision.arrays import Array
from plumewatch_training import options
from plumewatch_training.loop import Run, run_folder
from plumewatch_training.verification.distillation import (
    School,
    distillation_loss,
    export_student,
    load_student,
    logits_of,
)
from plumewatch_training.verification.networks import TubeLstm
from plumewatch_training.verification.recording import Recording


def fine_tune(
    data: Annotated[
        list[Path], typer.Argument(exists=True, file_okay=False, help="Folders with manifests.")
    ],
    out: Annotated[Path, typer.Option(help="A new model repository to write.")],
    models: Models = SHIPPED,
    runs: options.Runs = options.RUNS,
    encoder: options.Encoder = "compact",
    steps: options.Steps = 200,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
) -> None:
    """Fine-tune the student on exported alarms. Nothing is written unless it does better on val."""
    if out.exists():
        raise InputError(f"{out} exists: name a new folder")
    bundle = Bundle(models, encoder)
    (features, labels), held_out = (_tubes(data, split, bundle) for split in ("train", "val"))
    student, cell = load_student(bundle)
    before = _counts(student, *held_out)

    # Half of each target is the student's own answer, which keeps it from forgetting the rest.
    answers = logits_of(student, features).numpy()
    manifests = [file for folder in data for file in sorted(folder.glob("*.jsonl"))]
    folder = run_folder(runs, data[0], *manifests, bundle.version, steps, seed)
    school = School(features, labels, Run(folder, steps, 3e-4, seed=seed, device=device))
    school.train("fine-tuned", student, np.arange(len(labels)), answers, distillation_loss)

    after = _counts(student, *held_out)
    outcome = (
        f"On `val`, false tubes went from {before.false_positives} to {after.false_positives}, and "
        f"missed wildfire tubes from {before.false_negatives} to {after.false_negatives}."
    )
    mistakes = [(each.false_positives, each.false_negatives) for each in (before, after)]
    if mistakes[0] == mistakes[1] or any(new > old for old, new in zip(*mistakes, strict=True)):
        raise InputError(f"{outcome} That is no clear gain, so nothing was written.")
    shutil.copytree(models, out)
    export_student(student, cell, Bundle(out, encoder))
    with (out / bundle.verifier_model / "README.md").open("a", encoding="utf-8") as card:
        command = f"plumewatch train fine-tune DATA --steps {steps} --seed {seed}"
        card.write(f"\n## Fine-tuned\n\n    {command}\n\nOn {len(labels)} tubes. {outcome}\n")
    typer.echo(f"{outcome} Use it with PLUMEWATCH_MODELS={out}")


def _tubes(folders: list[Path], split: Split, bundle: Bundle) -> tuple[Array, Array]:
    rows: list[Sequence | Clip] = []
    for folder in folders:
        rows += [*read_sequences(folder, split), *read_clips(folder, split)]
    recording = Recording.of(rows, bundle, bundle.thresholds(bundle.detection_job)["candidate"])
    candidates = recording.candidates()
    tubes_of = dict(zip(map(id, candidates), recording.tubes, strict=True))
    samples = [
        (tube, int(truth))
        for row, verdicts in recording.replays
        for truth, candidate in labelled_candidates(row, verdicts)
        for tube in tubes_of[id(candidate)]
    ]
    for label, name in enumerate(("false alarm", "wildfire")):
        if all(truth != label for _, truth in samples):
            raise InputError(
                f"the {split} split has no {name}, and with one kind alone the verifier would "
                "learn to give one answer: label more alarms, or name a second folder of footage"
            )
    features, labels = zip(*samples, strict=True)
    return np.stack(features), np.array(labels)


def _counts(model: TubeLstm, features: Array, labels: Array) -> Counts:
    return Counts.of(zip(labels, logits_of(model, features).argmax(dim=1).tolist(), strict=True))
