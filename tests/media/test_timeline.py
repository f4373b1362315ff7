"""A camera's time follows this machine's clock, whatever its stream says."""

import numpy as np
import pytest

from plumewatch.media.timeline import Entry, Timeline
from plumewatch.v1.media_pb2 import Codec, Packet

NOW_S, YEARS_S = 1.8e9, 20 * 365 * 86400
STAMPS = {
    "years ahead": lambda n: NOW_S + YEARS_S + n,
    "set years forward midway": lambda n: n + YEARS_S * (n > 30),
    "set years back midway": lambda n: n + YEARS_S * (n < 30),
    "missing": lambda _: None,
    "stopped": lambda _: 7.0,
    "backwards": lambda n: -n,
    "three times too fast": lambda n: 3 * n,
}


@pytest.mark.parametrize("fault", STAMPS)
def test_time_moves_forward_and_stays_near_the_clock(fault):
    def arriving():
        for number in range(90):
            clock[0] = NOW_S + number
            yield Entry(Packet(serial=number, intra=True), Codec(), STAMPS[fault](number))

    clock = [NOW_S]
    times_s = np.array([e.time_s for e in Timeline(lambda: clock[0]).place(arriving(), 1, 0)])
    assert np.diff(times_s).min() > 0
    assert np.abs(times_s - NOW_S - np.arange(90)).max() <= 10
