"""The paper's encoder, built as the docs say, on a real Triton."""

import math

from typer.testing import CliRunner

from plumewatch.alarm_manager.rules import Rule
from plumewatch.evaluation.manifests import read_sequences
from plumewatch.evaluation.scoring import score_sequence
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.triton import TritonInference
from plumewatch.media.sources import open_source
from plumewatch.pipeline import Pipeline, alarms
from plumewatch_training.cli import app
from tests.stack import servers


def test_a_real_fire_alarms_on_resnet50_and_its_student(real_data, tmp_path):
    bundle = Bundle(tmp_path / "models", "resnet50")
    built = CliRunner().invoke(app, ["build-resnet50", "--models", str(bundle.path)])
    assert built.exit_code == 0, built.exception
    row = next(row for row in read_sequences(real_data, "val") if row.path.name == "20180614_wc-e")
    with (
        servers.triton(tmp_path, bundle.path) as triton,
        open_source(str(row.path), row.interval_s, print) as source,
    ):
        pipeline = Pipeline(TritonInference(bundle, triton.address), bundle)
        fire = next(alarms(pipeline.verdicts(source, print), Rule.of(bundle)))
    assert math.isfinite(score_sequence(row, [fire.first]).delay_s)
    assert fire.first.verdict.model_version == bundle.version
