import json
import shutil

import numpy as np
import pytest
from typer.testing import CliRunner

from plumewatch.alarm_manager.rules import Rule
from plumewatch.errors import InputError
from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.media.sources import open_source
from plumewatch.pipeline import Pipeline, alarms
from plumewatch.simulator.recording import write_stills
from plumewatch.simulator.scene import Scene
from plumewatch.tube_builder.detector import find_candidates
from plumewatch_training.cli import app


def write_data(data):
    rows = []
    for seed, split in enumerate(["train", "val"]):
        scene = Scene(seed, (320, 240), ignition_s=240)
        write_stills(scene, data / split, range(0, 720, 60))
        row = {"path": split, "split": split, "scene": split, "source": "simulator"}
        boxes = {minute: [scene.plume_box(minute * 60)] for minute in range(8, 12)}
        rows.append(row | {"label": "smoke", "interval_s": 60, "onset_frame": 4, "boxes": boxes})
    (data / "sequences.jsonl").write_text("\n".join(map(json.dumps, rows)))


@pytest.fixture
def data(tmp_path):
    write_data(tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture
def train(tmp_path):
    def run(command, *arguments):
        if command not in ("thresholds", "build-resnet50"):
            arguments += ("--runs", tmp_path / "runs")
        result = CliRunner().invoke(app, [command, *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout

    return run


@pytest.fixture
def models(tmp_path):
    return shutil.copytree(SHIPPED, tmp_path / "models")


def first_candidate(bundle, data):
    with open_source(str(data / "val"), None, print) as source:
        verdicts = Pipeline(OnnxInference(bundle), bundle).verdicts(source, print)
        return next(candidate for verdict in verdicts for candidate in verdict.candidates)


def test_training_from_nothing_gives_a_bundle_that_detect_can_run(data, train, monkeypatch):
    # Two steps do not make a detector sure of anything.
    monkeypatch.setattr("plumewatch_training.verification.mining._THRESHOLD", 0)
    models = data.with_name("models")
    brief = [data, "--models", models, "--steps", 2]
    train("detector", *brief, "--no-pretrained")
    (checkpoint,) = data.parent.glob("runs/*/detector.pt")
    train("encoder", *brief, "--no-pretrained", "--crops", 40, "--start-from", checkpoint)
    train("lstm", *brief, "--tubes", 32)
    train("thresholds", data, "--models", models, "--candidate", 0.001)

    assert "| parameters | 102,146 |" in (models / "student/README.md").read_text()
    assert "| simulator |" in (models / "detector/README.md").read_text()
    assert 0 < first_candidate(Bundle(models), data).verifier_score < 1


def test_darknet_trains_and_takes_the_detectors_place(data, train, models, monkeypatch):
    monkeypatch.setattr("plumewatch_training.detection.command.detector_figures", lambda *_: {})
    options = ["--backbone", "darknet53", "--batch", 2, "--steps", 2, "--no-pretrained"]
    train("detector", data, "--models", models, *options)

    def contract(repository):
        return (repository / "detector/config.pbtxt").read_text().partition("parameters")[0]

    assert contract(models) == contract(SHIPPED)
    assert Bundle(models).weights("detector").stat().st_size > 2 * 60e6
    image = np.zeros((416, 416, 3), np.uint8)
    assert find_candidates(OnnxInference(Bundle(models)), image, None, threshold=0)


def test_a_fine_tuned_resnet_serves_with_its_own_verifiers(data, train, models, monkeypatch):
    monkeypatch.setattr("plumewatch_training.verification.resnet_command._BATCH", 2)
    monkeypatch.setattr("plumewatch_training.verification.mining.any_length", lambda _: 2)
    brief = [data, "--models", models, "--steps", 2]
    train("resnet50", *brief, "--crops", 40, "--no-pretrained", "--train-trunk")
    cells = ["--teacher-cell", "bilstm", "--student-cell", "gru"]
    train("lstm", *brief, "--tubes", 32, "--encoder", "resnet50", *cells)
    shutil.copy(models / "detection.json", models / "resnet50_detection.json")

    assert "One GRU layer" in (models / "resnet50_student/README.md").read_text()
    assert 0 < first_candidate(Bundle(models, "resnet50", "teacher"), data).verifier_score < 1


def test_the_comparison_has_a_row_for_each_verifier(data, train):
    table = train("compare", data, "--models", SHIPPED, "--steps", 1, "--tubes", 32)
    rows = {line.split(" | ")[0]: line for line in table.splitlines()[4:]}
    assert len(rows) == 6
    assert "| 861,186 |" in rows["| teacher, lstm"]
    assert "| 102,146 |" in rows["| student, lstm"]


def label(data, **rows):
    """Replace the manifest with these folders, each in both splits."""
    write_stills(Scene(2, (320, 240), ignition_s=60), data / "chimney", range(0, 720, 60))
    lines = [
        json.dumps(row | {"path": name, "split": split, "scene": name + split, "interval_s": 60})
        for name, row in rows.items()
        for split in ("train", "val")
    ]
    (data / "sequences.jsonl").write_text("\n".join(lines))


def test_fine_tuning_quietens_a_dismissed_plume_and_keeps_the_fire(data, train):
    def alarms_in(name, bundle):
        with open_source(str(data / name), None, print) as source:
            verdicts = Pipeline(OnnxInference(bundle), bundle).verdicts(source, print)
            return len(list(alarms(verdicts, Rule.of(bundle))))

    fire = json.loads((data / "sequences.jsonl").read_text().splitlines()[0])
    label(data, train=fire, chimney={"label": "clear"})
    tuned = Bundle(data.with_name("tuned"))
    train("fine-tune", data, "--out", tuned.path)
    assert [alarms_in("chimney", bundle) for bundle in (Bundle(), tuned)] == [1, 0]
    assert [alarms_in("train", bundle) for bundle in (Bundle(), tuned)] == [1, 1]


def test_fine_tuning_on_false_alarms_alone_is_refused(data, train):
    label(data, chimney={"label": "clear"})
    with pytest.raises(InputError, match="train split has no wildfire"):
        train("fine-tune", data, "--out", data.with_name("tuned"))
    assert not data.with_name("tuned").exists()
