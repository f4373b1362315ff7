"""The shipped weights, through the command that users run."""

import json
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import PIL.Image
import pytest

from plumewatch.inference.bundle import SHIPPED
from plumewatch.simulator.camera import CameraServer
from plumewatch.simulator.recording import render_jpeg, write_stills, write_video
from plumewatch.simulator.scene import Scene
from plumewatch.vision.boxes import overlap

PLUMEWATCH = Path(sys.executable).with_name("plumewatch")
IGNITION_S = 360
MINUTES = range(0, 1080, 60)


def run(*arguments):
    return subprocess.run([PLUMEWATCH, *arguments], capture_output=True, text=True, timeout=240)


def alarms_in(*arguments):
    result = run("detect", "--json", *arguments)
    assert result.returncode == 0, result.stderr
    return [json.loads(line) for line in result.stdout.splitlines()]


@pytest.fixture(scope="module")
def fire(tmp_path_factory):
    folder = tmp_path_factory.mktemp("footage") / "ridge"
    write_stills(Scene(0, ignition_s=IGNITION_S), folder, MINUTES)
    return folder


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_a_simulated_fire_raises_one_alarm_on_its_plume(seed, tmp_path):
    scene = Scene(seed, ignition_s=IGNITION_S)
    write_stills(scene, tmp_path, MINUTES)
    (alarm,) = alarms_in(tmp_path)
    assert list(alarm) == ["source", "frame", "time_s", "kind", "box", "score"]
    assert (alarm["source"], alarm["kind"]) == (str(tmp_path), "smoke")
    assert alarm["time_s"] == alarm["frame"] * 60 > IGNITION_S
    assert overlap(alarm["box"], scene.plume_box(alarm["time_s"])) > 0.5


def test_a_clear_scene_raises_none(tmp_path):
    write_stills(Scene(0), tmp_path / "stills", MINUTES)
    write_video(map(Scene(0).render, range(60)), tmp_path / "clear.mp4", 1)
    assert alarms_in(tmp_path / "stills", tmp_path / "clear.mp4") == []


def test_a_fire_already_burning_is_found_in_a_short_video(tmp_path):
    scene = Scene(0, ignition_s=-900)
    write_video((scene.render(n / 10) for n in range(70)), tmp_path / "lit.mp4", 0.1)
    (alarm,) = alarms_in(tmp_path / "lit.mp4", "--out", tmp_path / "out")
    assert overlap(alarm["box"], scene.plume_box(alarm["time_s"])) > 0.5
    with PIL.Image.open(next((tmp_path / "out").glob("*.gif"))) as loop:
        assert loop.n_frames > 10


def test_boxes_are_in_the_pixels_of_the_large_upright_frame(tmp_path):
    scene = Scene(1, (3072, 2048), ignition_s=120)
    for minute in range(10):
        exif = PIL.Image.Exif()
        exif[0x0112] = 6
        sideways = PIL.Image.fromarray(scene.render(minute * 60)).rotate(90, expand=True)
        sideways.save(tmp_path / f"{minute}.jpg", exif=exif)
    (alarm,) = alarms_in(tmp_path, "--interval", "60")
    assert overlap(alarm["box"], scene.plume_box(alarm["time_s"])) > 0.5


def test_a_bad_input_is_named_and_the_rest_are_still_watched(fire, tmp_path):
    (tmp_path / "login.jpg").write_text("<html>Please log in</html>")
    result = run("detect", tmp_path / "missing.mp4", tmp_path / "login.jpg", fire)
    assert result.returncode == 1
    assert "missing.mp4: no such file" in result.stderr
    assert "login.jpg: " in result.stderr
    assert f"{fire}: 1 alarm in 0:17:00" in result.stdout


def test_sources_with_one_name_keep_their_own_pictures(fire, tmp_path):
    write_stills(Scene(1, ignition_s=IGNITION_S), tmp_path / "ridge", MINUTES)
    assert len(alarms_in(fire, tmp_path / "ridge", "--out", tmp_path / "out")) == 2
    assert (
        sorted(path.suffix for path in (tmp_path / "out").iterdir()) == [".gif"] * 2 + [".jpg"] * 2
    )


def test_a_folder_of_unrelated_photos_is_not_passed_as_clear(tmp_path):
    for seed in range(4):
        (tmp_path / f"{seed}.jpg").write_bytes(render_jpeg(Scene(seed), 0))
    result = run("detect", tmp_path)
    assert result.returncode == 1
    assert "name the files instead" in result.stderr


def test_cameras_are_watched_side_by_side_until_interrupted():
    with ExitStack() as stack:
        scenes = (Scene(seed, ignition_s=-900) for seed in (0, 1))
        first, second = (stack.enter_context(CameraServer(scene)) for scene in scenes)
        urls = [first.snapshot_url, second.mjpeg_url]
        command = ["timeout", "90", PLUMEWATCH, "detect", "--json", "--interval", "1", *urls]
        detect = stack.enter_context(subprocess.Popen(command, stdout=-1, stderr=-1, text=True))
        stack.callback(detect.terminate)
        assert {json.loads(detect.stdout.readline())["source"] for _ in urls} == set(urls)
        detect.send_signal(signal.SIGINT)
        assert "Traceback" not in detect.stderr.read()
        assert detect.wait() == 130


def test_detect_loads_neither_torch_nor_the_servers_libraries(fire):
    command = [sys.executable, "-X", "importtime", PLUMEWATCH, "detect", next(fire.iterdir())]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip() for line in lines}
    assert "onnxruntime" in imported
    assert not imported & {"torch", "grpc", "kafka", "sqlalchemy"}


def test_evaluate_agrees_with_detect(fire, tmp_path):
    shutil.copytree(fire, tmp_path / "ridge")
    scene = Scene(0, ignition_s=IGNITION_S)
    row = {"path": "ridge", "split": "val", "scene": "a", "label": "smoke", "interval_s": 60}
    row |= {"onset_frame": 6, "boxes": {n: [scene.plume_box(n * 60)] for n in range(9, 18)}}
    (tmp_path / "sequences.jsonl").write_text(json.dumps(row))
    (alarm,) = alarms_in(fire)
    result = json.loads(run("evaluate", tmp_path, "--only", "detection", "--json").stdout)
    shipped = result["detection"]["alarms"]["normal"]
    assert (shipped["fires_found"], shipped["false_alarms"], shipped["duplicates"]) == (1, 0, 0)
    assert shipped["median_delay_s"] == alarm["time_s"] - IGNITION_S
    assert result["detection"]["tubes"]["teacher"]["true_positives"] > 0
    assert "1 of 1" in run("evaluate", tmp_path, "--only", "detection", "--as-video").stdout


def test_a_mistyped_url_does_not_show_its_password():
    result = run("detect", "rtsp//admin:secret@camera/stream", "admin:secret@camera/stream")
    assert result.stderr.count("no such file") == 2
    assert "secret" not in result.stderr + result.stdout


def test_a_damaged_model_is_refused_before_anything_is_watched(fire, tmp_path):
    models = shutil.copytree(SHIPPED, tmp_path / "models")
    (models / "student/1/model.onnx").write_bytes(b"cut short")
    result = run("detect", min(fire.iterdir()), "--models", models)
    assert result.returncode == 1
    assert "student/1/model.onnx: cannot be loaded" in result.stderr
