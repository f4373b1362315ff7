import json

from typer.testing import CliRunner

from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.media.sources import open_source
from plumewatch.pipeline import Pipeline
from plumewatch.simulator.recording import write_stills
from plumewatch.simulator.scene import Scene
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


def test_training_from_nothing_gives_a_bundle_that_detect_can_run(tmp_path, monkeypatch):
    # Two steps do not make a detector sure of anything.
    monkeypatch.setattr("plumewatch_training.verification.mining._THRESHOLD", 0)
    data, models = tmp_path / "data", tmp_path / "models"
    write_data(data)
    brief = ["--runs", tmp_path / "runs", "--steps", 2]
    for command in (
        ["detector", *brief, "--no-pretrained"],
        ["encoder", *brief, "--no-pretrained", "--crops", 40],
        ["lstm", *brief, "--tubes", 32],
        ["thresholds", "--candidate", 0.001],
    ):
        if command[0] == "encoder":
            command += ["--start-from", *tmp_path.glob("runs/*/detector.pt")]
        arguments = map(str, [*command, data, "--models", models])
        result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
        assert result.exit_code == 0, result.output

    assert "| parameters | 102,146 |" in (models / "student/README.md").read_text()
    assert "| simulator |" in (models / "detector/README.md").read_text()
    pipeline = Pipeline(OnnxInference(Bundle(models)), Bundle(models))
    with open_source(str(data / "val"), None, print) as source:
        verdict = next(pipeline.verdicts(source, print))
    assert 0 < verdict.candidates[0].verifier_score < 1
