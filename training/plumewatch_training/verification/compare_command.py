"""`plumewatch train compare`: the paper's comparison of teachers and students."""

import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Literal, get_args

import numpy as np
import typer

from plumewatch.errors import InputError
from plumewatch.evaluation.detection import score_tubes
from plumewatch.evaluation.manifests import Clip, Sequence, read_clips, read_sequences
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.tube_builder.verifier import Verifier
from plumewatch.vision.tubes import TUBE_LENGTH
from plumewatch_training import options
from plumewatch_training.verification.distillation import School, export_lstm
from plumewatch_training.verification.networks import Cell, TubeLstm, count_parameters
from plumewatch_training.verification.recording import Recording
from plumewatch_training.verification.tube_sets import TubeSets

_RATES = ("f1", "precision", "recall", "true_negative_rate")


def compare(
    data: options.Data,
    models: options.Models = options.MODELS,
    runs: options.Runs = options.RUNS,
    encoder: options.Encoder = "compact",
    split: Annotated[Literal["val", "test"], typer.Option(help="Scored, never learnt.")] = "val",
    candidate: options.Candidate = options.CANDIDATE,
    steps: options.Steps = 800,
    tubes: options.Tubes = 8000,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    trunk: options.Trunk = None,
) -> None:
    """Train LSTM, GRU and bidirectional verifiers, and score them on real tubes. None is kept."""
    rows: list[Sequence | Clip] = [*read_sequences(data, split), *read_clips(data, split)]
    bundle = Bundle(models, encoder)
    school = School.of(TubeSets(data, bundle, runs, seed, device, trunk), tubes, steps)
    recording = Recording.of(rows, bundle, candidate)
    if not recording.tubes:
        raise InputError(f"{data}: no sequence or clip of the {split} split has a candidate")
    verifier = Verifier(OnnxInference(bundle), bundle)
    tube = np.zeros((TUBE_LENGTH, verifier.crop_size, verifier.crop_size, 3), np.uint8)
    typer.echo(f"{encoder}: {_cpu_ms(partial(verifier.encode, tube)):.0f} ms to encode a tube\n")
    typer.echo(f"| verifier | {' | '.join(_RATES)} | parameters | ms |\n{'| --- ' * 7}|")
    for cell in get_args(Cell):
        typer.echo(f"| teacher, {cell} | {_measured(school.teacher(cell), recording)} |")
    for cell in get_args(Cell):
        typer.echo(f"| student, {cell} | {_measured(school.student(cell, 'lstm'), recording)} |")


def _measured(model: TubeLstm, recording: Recording) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        export_lstm(model, Path(scratch, "trial"), features="")
        run = partial(OnnxInference(Bundle(Path(scratch))).run, "trial")
        recording.rescore(lambda tubes: run(features=tubes))
        ms = _cpu_ms(partial(run, features=recording.tubes[0][:1].astype(np.float32)))
    rates = score_tubes(recording.replays)
    cells = [f"{100 * rates[name]:.1f}" for name in _RATES]
    return " | ".join([*cells, f"{count_parameters(model):,}", f"{ms:.2f}"])


def _cpu_ms(work: Callable[[], object]) -> float:
    """The best of a few runs."""
    times = []
    for _ in range(4):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return 1000 * min(times)
