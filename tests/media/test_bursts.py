from types import SimpleNamespace

import pytest

from plumewatch.media import rtsp_camera


@pytest.mark.parametrize(("backlog_s", "speed"), [(0, 1), (5, 1), (0, 1.01), (0, 0.9999)])
def test_a_stream_is_read_in_bursts_and_never_falls_behind(monkeypatch, backlog_s, speed):
    def packets():
        for number in range(25 * 600):
            sent_s = number / 25 / speed
            wakes.append(sent_s > clock[0])
            clock[0] = max(clock[0], sent_s)
            lags_s.append(clock[0] - sent_s)
            yield SimpleNamespace(stamp_s=number / 25)

    def nap(seconds):
        clock[0] += seconds

    clock, wakes, lags_s = [backlog_s], [], []
    monkeypatch.setattr(rtsp_camera, "time", SimpleNamespace(monotonic=lambda: clock[0]))
    list(rtsp_camera._in_bursts(packets(), SimpleNamespace(wait=nap)))
    assert max(lags_s[25 * backlog_s :]) < 0.25
    assert sum(wakes[-1000:]) < 1000 / 3
