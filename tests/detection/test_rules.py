import numpy as np
import pytest

from plumewatch.alarm_manager.rules import Rule
from plumewatch.inference.bundle import Bundle
from plumewatch_training.calibration import fit_line


@pytest.mark.parametrize("threshold", ["alarm", "alarm_without_past", "alarm_alone"])
def test_higher_sensitivity_lowers_every_threshold(threshold):
    low, normal, high = (
        getattr(Rule.of(Bundle(), name), threshold) for name in ("low", "normal", "high")
    )
    assert low > normal > high


def test_calibration_finds_the_line_that_made_the_labels():
    random = np.random.default_rng(0)
    log_odds = random.normal(0, 1.5, 20_000)
    truths = random.random(20_000) < 1 / (1 + np.exp(-(2 * log_odds - 1)))
    slope, offset = fit_line(log_odds, truths)
    assert (slope, offset) == pytest.approx((2, -1), abs=0.1)
    rule = Rule(3, 1, 1, 1, 1, slope=slope, offset=offset)
    assert rule.confidence(0.5) == pytest.approx(1 / (1 + np.e), abs=0.02)
    assert 0 < rule.confidence(0) < rule.confidence(1) <= 1
