import numpy as np
import pytest
from typer.testing import CliRunner

from plumewatch.cli.main import app
from plumewatch.errors import InputError
from plumewatch.media.pictures import decode_picture
from plumewatch.media.sources import open_source
from plumewatch.simulator.scene import Scene

SIZE = (320, 180)


def simulate(*arguments):
    command = ["simulate", "--size", "320x180", *map(str, arguments)]
    return CliRunner().invoke(app, command, catch_exceptions=False).stdout


def change(a, b):
    return np.abs(a.astype(int) - b).max(axis=2)


def test_a_picture_depends_only_on_seed_and_time():
    scene = Scene(1, SIZE, 0)
    scene.render(500)
    assert np.array_equal(scene.render(60), Scene(1, SIZE, 0).render(60))
    assert change(scene.render(60), Scene(2, SIZE, 0).render(60)).mean() > 5


@pytest.mark.parametrize("seed", range(8))
def test_the_plume_is_where_and_when_the_truth_says(seed):
    fire, clear = Scene(seed, SIZE, 100), Scene(seed, SIZE)
    assert fire.plume_box(100) is None
    assert clear.plume_box(1000) is None
    assert np.array_equal(fire.render(100), clear.render(100))
    areas = []
    for time_s in (130, 280, 1300):
        x1, y1, x2, y2 = fire.plume_box(time_s)
        y, x = np.nonzero(change(fire.render(time_s), clear.render(time_s)) > 25)
        assert x1 - 1 <= x.min() <= x.max() <= x2
        assert y1 - 1 <= y.min() <= y.max() <= y2
        assert x1 - 2 <= fire.origin_xy[0] <= x2 + 2
        areas.append((x2 - x1) * (y2 - y1))
    assert areas[0] < areas[1] < areas[2]


@pytest.mark.parametrize("time_s", [600, 7 * 86_400])
def test_smoke_moves_little_in_a_frame_and_much_in_a_minute(time_s):
    scene = Scene(0, (640, 360), 0)
    x1, y1, x2, y2 = map(int, scene.plume_box(time_s))
    now, soon, later = (scene.render(time_s + s)[y1:y2, x1:x2] for s in (0, 0.1, 60))
    assert (change(now, soon) > 15).mean() < 0.01
    assert (change(now, later) > 15).mean() > 0.05


@pytest.mark.parametrize(
    ("name", "options", "times_s"),
    [
        ("a.mp4", ["--duration", 6], [0, 2, 4]),
        ("a.mkv", ["--duration", 180, "--interval", 60], [0, 60, 120]),
        ("stills", ["--duration", 7.5, "--interval", 2.5], [0, 2.5, 5]),
    ],
)
def test_what_is_written_reads_back_at_its_true_times(tmp_path, name, options, times_s):
    printed = simulate(tmp_path / name, "--seed", 3, "--ignition", -200, *options)
    scene = Scene(3, SIZE, -200)
    assert f"ignites at -200 s, at pixel {scene.origin_xy}" in printed
    with open_source(str(tmp_path / name), None, pytest.fail) as source:
        frames = list(source)
    assert [frame.time_s for frame in frames] == times_s
    assert change(decode_picture(frames[-1].picture), scene.render(times_s[-1])).mean() < 8


def test_existing_footage_is_never_overwritten(tmp_path):
    assert "No smoke" in simulate(tmp_path / "a", "--clear", "--duration", 60)
    with pytest.raises(InputError, match="already exists"):
        simulate(tmp_path / "a")
