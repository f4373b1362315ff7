"""`plumewatch train lstm`."""

from dataclasses import replace
from typing import Annotated

import typer

from plumewatch.inference.bundle import Bundle
from plumewatch_training import options
from plumewatch_training.cards import write_card
from plumewatch_training.footage import read_rows
from plumewatch_training.verification.distillation import (
    ALPHA,
    TEMPERATURE,
    School,
    export_lstm,
    export_student,
    logits_of,
)
from plumewatch_training.verification.figures import figures
from plumewatch_training.verification.networks import Cell, TubeLstm, count_parameters
from plumewatch_training.verification.tube_sets import TubeSets

_TEACHER = "Three {} layers of 128 cells, trained on the hard labels of set A."
_STUDENT = (
    "One {} layer of 24 cells, trained on set B with the teacher's soft labels "
    f"(T = {TEMPERATURE}, alpha = {ALPHA}). Tubes with no hard label are model-labelled."
)


def lstm(
    data: options.Data,
    models: options.Models = options.MODELS,
    runs: options.Runs = options.RUNS,
    encoder: options.Encoder = "compact",
    teacher_cell: Annotated[Cell, typer.Option()] = "lstm",
    student_cell: Annotated[Cell, typer.Option()] = "lstm",
    steps: options.Steps = 800,
    tubes: options.Tubes = 8000,
    seed: options.Seed = 0,
    device: options.Device = "cpu",
    trunk: options.Trunk = None,
) -> None:
    """Train an encoder's teacher and student on tubes at the detector's candidates."""
    bundle = Bundle(models, encoder)
    sets = TubeSets(data, bundle, runs, seed, device, trunk)
    school = School.of(sets, tubes, steps)
    features, labels = sets.mine("val", tubes // 8)
    command = (
        f"plumewatch train lstm DATA --encoder {encoder} --teacher-cell {teacher_cell} "
        f"--student-cell {student_cell} --steps {steps} --tubes {tubes} --seed {seed}"
    )

    def describe(model: TubeLstm, name: str, summary: str) -> None:
        summary += f" It reads only the features of `{bundle.encoder_model}`."
        measured = {"parameters": f"{count_parameters(model):,}"}
        measured |= figures(logits_of(model, features), labels, "tubes")
        write_card(models / name, summary, command, measured, data, read_rows(data, "train"))

    teacher, student = school.teacher(teacher_cell), school.student(student_cell, teacher_cell)
    teacher_name = replace(bundle, verifier="teacher").verifier_model
    export_lstm(teacher, models / teacher_name, bundle.features_of(bundle.encoder_model))
    describe(teacher, teacher_name, _TEACHER.format(teacher_cell.upper()))
    export_student(student, student_cell, bundle)
    describe(student, bundle.verifier_model, _STUDENT.format(student_cell.upper()))
