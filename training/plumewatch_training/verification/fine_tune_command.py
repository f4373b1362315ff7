"""`plumewatch train fine-tune`: teaches the student from alarms that operators labelled."""

import math
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from plumewatch.alarm_manager.rules import Rule
from plumewatch.cli.options import Models
from plumewatch.errors import InputError
from plumewatch.evaluation.detection import replay_all, score_alarms, score_tubes
from plumewatch.evaluation.manifests import Clip, Sequence, Split, read_clips, read_sequences
from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.inference.embedded import OnnxInference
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
    rows, held_out = (_rows(data, split) for split in ("train", "val"))
    before = _mistakes(held_out, bundle)
    features, labels = _tubes(rows, bundle)
    student, cell = load_student(bundle)

    # Half of each target is the student's own answer, which keeps it from forgetting the rest.
    answers = logits_of(student, features).numpy()
    manifests = [file for folder in data for file in sorted(folder.glob("*.jsonl"))]
    folder = run_folder(runs, data[0], *manifests, bundle.version, steps, seed)
    school = School(features, labels, Run(folder, steps, 3e-4, seed=seed, device=device))
    school.train("fine-tuned", student, np.arange(len(labels)), answers, distillation_loss)

    with tempfile.TemporaryDirectory() as scratch:
        tuned = Bundle(shutil.copytree(models, Path(scratch, "models")), encoder)
        export_student(student, cell, tuned)
        after = _mistakes(held_out, tuned)
        changes = (f"{name} from {before[name]:g} to {after[name]:g}" for name in before)
        outcome = f"On `val`: {'; '.join(changes)}."
        if before == after or any(after[name] > before[name] for name in before):
            raise InputError(f"{outcome} That is no clear gain, so nothing was written.")
        shutil.copytree(tuned.path, out)
    with (out / bundle.verifier_model / "README.md").open("a", encoding="utf-8") as card:
        command = f"plumewatch train fine-tune DATA --steps {steps} --seed {seed}"
        card.write(f"\n## Fine-tuned\n\n    {command}\n\nOn {len(labels)} tubes. {outcome}\n")
    typer.echo(f"{outcome} Use it with PLUMEWATCH_MODELS={out}")


def _rows(folders: list[Path], split: Split) -> list[Sequence | Clip]:
    rows: list[Sequence | Clip] = []
    for folder in folders:
        rows += [*read_sequences(folder, split), *read_clips(folder, split)]
    if not any(row.is_fire if isinstance(row, Clip) else row.label == "smoke" for row in rows):
        raise InputError(
            f"the {split} split has no wildfire, and from false alarms alone the verifier could "
            "learn to say no to everything: label more alarms, or name a second folder of footage"
        )
    return rows


def _tubes(rows: list[Sequence | Clip], bundle: Bundle) -> tuple[Array, Array]:
    candidate = bundle.thresholds(bundle.detection_job)["candidate"]
    recordings = (Recording.of(rows, bundle, candidate, glances) for glances in (False, True))
    samples = [sample for recording in recordings for sample in recording.labelled()]
    if len({truth for _, truth in samples}) < 2:
        raise InputError("the train split needs candidates both on wildfire and on other things")
    features, labels = zip(*samples, strict=True)
    return np.stack(features), np.array(labels, int)


def _mistakes(rows: list[Sequence | Clip], bundle: Bundle) -> dict[str, float]:
    """Through the product's own path: better tubes alone do not show that fires still alarm."""
    replays = replay_all(rows, OnnxInference(bundle), bundle)
    alarms = score_alarms(replays, Rule.of(bundle))
    found, delay_s = alarms["fires_found"] + alarms["fire_clips_alarmed"], alarms["median_delay_s"]
    return {
        "fires missed": alarms["fires"] + alarms["fire_clips"] - found,
        "median delay in seconds": math.inf if delay_s is None else delay_s,
        "false alarms": alarms["false_alarms"] + alarms["other_clips_alarmed"],
        "false tubes": score_tubes(replays)["false_positives"],
    }
