from plumewatch.alarm_manager.rules import Rule
from plumewatch.evaluation.detection import replay_all, score_alarms
from plumewatch.evaluation.manifests import read_clips, read_sequences
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference


def test_the_shipped_models_keep_their_accuracy_on_val(real_data):
    rows = [*read_sequences(real_data, "val"), *read_clips(real_data, "val")]
    result = score_alarms(replay_all(rows, OnnxInference(Bundle()), Bundle()), Rule.of(Bundle()))
    assert result["fires_found"] == result["fires"] > 0
    assert result["median_delay_s"] <= 360
    assert result["false_alarms"] + result["duplicates"] + result["other_clips_alarmed"] == 0
