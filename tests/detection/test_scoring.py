import math

import pytest

from plumewatch.alarm_manager.confirmation import Sighting
from plumewatch.errors import InputError
from plumewatch.evaluation.counts import Counts
from plumewatch.evaluation.manifests import Sequence, read_sequences
from plumewatch.evaluation.scoring import Outcome, score_sequence, tube_answers
from tests.detection.test_confirmation import EAST, WEST, verdict

ROW = Sequence(
    path="ridge",
    split="val",
    scene="ridge",
    label="smoke",
    interval_s=60,
    onset_frame=10,
    boxes={14: [WEST]},
)


@pytest.mark.parametrize(
    ("alarms", "expected"),
    [
        ([], Outcome(math.inf, 0, 0)),
        ([(10, WEST)], Outcome(0, 0, 0)),
        ([(9, WEST), (13, WEST)], Outcome(180, 1, 0)),
        ([(12, EAST)], Outcome(math.inf, 1, 0)),
        ([(12, (0, 0, 999, 699))], Outcome(math.inf, 1, 0)),
        ([(12, WEST), (20, WEST)], Outcome(120, 0, 1)),
    ],
)
def test_alarms_are_found_false_or_duplicate(alarms, expected):
    sightings = [Sighting(verdict(minute), box, "smoke", 1) for minute, box in alarms]
    assert score_sequence(ROW, sightings) == expected


def test_tubes_in_unlabelled_frames_are_left_out():
    verdicts = [verdict(9, WEST), verdict(12, WEST, EAST), verdict(14, WEST, EAST, score=0.2)]
    assert list(tube_answers(ROW, verdicts)) == [(False, True), (True, False), (False, False)]


def test_rates():
    assert Counts(6, 2, 4, 8).rates() == pytest.approx(
        {"precision": 0.75, "recall": 0.6, "f1": 2 / 3, "true_negative_rate": 0.8}
    )


def test_a_manifest_saved_on_windows_reads_the_same(tmp_path):
    text = f"\ufeff{ROW.model_dump_json()}\r\n\r\n"
    (tmp_path / "sequences.jsonl").write_bytes(text.encode())
    assert read_sequences(tmp_path, "val") == [ROW.model_copy(update={"path": tmp_path / "ridge"})]


def test_a_bad_row_is_named(tmp_path):
    (tmp_path / "sequences.jsonl").write_text("\n" + ROW.model_dump_json().replace("val", "dev"))
    with pytest.raises(InputError, match="line 2: split"):
        read_sequences(tmp_path, "val")
