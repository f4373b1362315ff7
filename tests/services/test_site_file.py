"""The site file, and `plumewatch check`."""

import re
from pathlib import Path

import pytest
from typer.testing import CliRunner

from plumewatch.cli.main import app
from plumewatch.errors import InputError
from plumewatch.media.urls import parse_url
from plumewatch.runtime.settings import load_settings
from plumewatch.runtime.site_file import read_site
from plumewatch.simulator.camera import CameraServer
from plumewatch.simulator.recording import render_jpeg
from plumewatch.simulator.scene import Scene
from tests.services.footage import CLEAR, SIZE_WH, stills
from tests.stack.deployments import write_site

ONE_CAMERA = "cameras:\n  - name: ridge\n    url: rtsp://127.0.0.1:8554/main\n"


def read(folder, text, encoding="utf-8"):
    (folder / "site.yaml").write_bytes(text.encode(encoding))
    return read_site(folder / "site.yaml")


def test_the_example_in_the_docs_is_valid(tmp_path):
    page = (Path(__file__).parents[2] / "docs/site-file.md").read_text(encoding="utf-8")
    cameras = read(tmp_path, re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1]).cameras
    assert any(camera.watch for camera in cameras)
    assert any(len(camera.views) > 1 for camera in cameras)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_means_what_it_says(tmp_path, encoding):
    text = "# Peña\ncameras:\n  - &tower\n    name: no\n    push: yes\n    azimuth_deg: 045\n"
    text += "    views:\n  - <<: *tower\n    name: 007\n"
    first, second = read(tmp_path, text.replace("\n", "\r\n"), encoding).cameras
    assert (first.name, first.push, first.views[0].azimuth_deg) == ("no", True, 45)
    assert (second.name, second.views[0].azimuth_deg) == ("007", 45)


@pytest.mark.parametrize(
    ("addition", "message"),
    [
        ("    latitude: 117\n", "line 4: cameras[0].latitude: should be less than or equal to 90"),
        ("    latitude: 33,5\n", "line 4: cameras[0].latitude: should be a valid number"),
        (
            "  - {name: a, push: true, latitude: 33,4008, longitude: -117,1905}\n",
            "line 4: cameras[1]: part of it is not `field: value`: write decimals with a point",
        ),
        ("  - {name: a, push: true, fov_deg:60}\n", "a space after each colon"),
        ("  - {name: a, push: true, password:hunter2}\n", "a space after each colon"),
        ("    latitude: 33\n", "line 2: cameras[0]: give both latitude and longitude"),
        ("    azimuth: 10\n", "cameras[0].azimuth: no such field here (did you mean azimuth_deg?)"),
        ("    password: hunter2\n", "cameras[0].password: passwords stay out of this file"),
        ("    password: [hunter2\n", "not valid YAML"),
        ("    url: rtsp://a:hunter2@127.0.0.1/\n", "line 4: cameras[0].url: holds a login"),
        ("    name: again\n", "line 4: cameras[0].name: given twice"),
        ("    push: true\n", "exactly one of url, watch and push"),
        ("    password_env: X\n", "a password needs a username"),
        ("    views: [{name: a}, {name: b}]\n", "views: a, b: each of several views needs a ref"),
        ("  - {name: RIDGE, push: true}\n", "the name ridge is used more than once"),
        ("  - {name: a, watch: x}\n  - {name: b, watch: ./x}\n", "a and b watch the same place"),
        ("  - {name: a, watch: x/y}\n  - {name: b, watch: x}\n", "a watches a folder inside b's"),
        (
            "  - {name: a, watch: 's3://x/y/'}\n  - {name: b, watch: 's3://x/y/z'}\n",
            "b watches a folder inside a's",
        ),
        ("  - {name: b, url: 'rtsp://127.0.0.1:8554/main'}\n", "ridge and b have the same url"),
        ("  - {name: b, url: 'http://a/s?usr=me&pwd=hunter2'}\n", "url: holds a password"),
        ("  - {name: b, url: 'rtsp://a/user=me_password=hunter2_channel=1'}\n", "holds a password"),
        ("    sensitivity: max\n", "should be 'low', 'normal' or 'high'"),
        ("time_zone: Pacific\n", "line 4: time_zone: should be a name such as"),
        ("districts: [{name: a, area: []}]\n", "districts[0].area: give three or more corners"),
        (
            "notices: {receivers: [{name: crew, apprise_env: A, districts: [nort]}]}\n",
            "crew: no camera or area is in the district nort",
        ),
        (
            "  - {name: a, push: true, district: north}\n"
            "  - {name: b, push: true, district: North}\n"
            "notices: {receivers: [{name: crew, apprise_env: A, districts: [north]}]}\n",
            "crew: the district north is also written North",
        ),
        (
            "  - {name: a, push: true, district: north}\n"
            "  - {name: b, push: true, district: nroth}\n"
            "notices: {receivers: [{name: crew, apprise_env: A, districts: [north]}]}\n",
            "no receiver would hear of a fire in the district nroth",
        ),
        ("  - {name: a, url: 'http://a/b', interval_s: 900}\n", "longer than interval_s"),
        (
            "  - {name: a, push: true, tower: t, latitude: 1, longitude: 1}\n"
            "  - {name: b, push: true, tower: t, latitude: 1, longitude: -1}\n",
            "b is over 100 m from the tower t",
        ),
        ("  - {name: ../up, push: true}\n", "line 4: cameras[1].name: use up to 63"),
        ("  - {name: a, url: /etc/passwd}\n", "cameras[1].url: must start with rtsp://"),
        ("  - {name: a, watch: ~no-one/a}\n", "cameras[1].watch: ~no-one is no user's home"),
        ("  - {push: true}\n", "line 4: cameras[1].name: Field required"),
        ("\tpush: true\n", "line 4: not valid YAML: indent with spaces"),
        ("    fov_deg:\xa060\n    height_m: 3\n", "line 4: not valid YAML: a no-break space"),
        ("settings:\n  database_url: hunter2\n", "set PLUMEWATCH_DATABASE_URL"),
    ],
)
def test_each_mistake_is_named_and_no_password_is(tmp_path, addition, message):
    with pytest.raises(InputError) as caught:
        read(tmp_path, ONE_CAMERA + addition)
    assert message in str(caught.value)
    assert "hunter2" not in str(caught.value)


def test_all_mistakes_come_at_once(tmp_path):
    with pytest.raises(InputError) as caught:
        read(tmp_path, ONE_CAMERA + "    fov_deg: 0\n    height_m: tall\n  - name: pass\n")
    assert len(str(caught.value).splitlines()) == 3


def test_passwords_come_from_variables_or_files_whatever_they_hold(tmp_path, monkeypatch):
    password = "p@ss#w/ord?&%41 é"
    monkeypatch.setenv("RIDGE_PASSWORD", password)
    (tmp_path / "secret").write_text(f"{password}\r\n", encoding="utf-8-sig")
    for source in ("password_env: RIDGE_PASSWORD", "password_file: secret"):
        [camera] = read(tmp_path, f"{ONE_CAMERA}    username: a@b\n    {source}\n").cameras
        url = parse_url(camera.url_with_login())
        assert (url.user, url.password, url.address) == ("a@b", password, "127.0.0.1:8554/main")
    text = ONE_CAMERA.replace("main", "main?pwd={password}") + "    password_file: secret\n"
    assert read(tmp_path, text).cameras[0].url_with_login().endswith("%2541%20%C3%A9")


def test_options_beat_variables_and_variables_beat_the_site_file(tmp_path, monkeypatch):
    site = read(tmp_path, "settings: {http_port: 1, grpc_port: 1, max_calls: 1}")
    monkeypatch.setenv("PLUMEWATCH_HTTP_PORT", "2")
    monkeypatch.setenv("PLUMEWATCH_GRPC_PORT", "2")
    settings = load_settings(site.settings, {"http_port": 3, "host": None})
    assert (settings.http_port, settings.grpc_port, settings.max_calls) == (3, 2, 1)
    assert settings.host == "127.0.0.1"


def test_check_tries_every_camera(tmp_path, monkeypatch):
    monkeypatch.setenv("SECRET", "hunter2")
    (tmp_path / "ftp").mkdir()
    for name in ("ftp/a.jpg", "north.jpg", "copy.jpg"):
        (tmp_path / name).write_bytes(stills(CLEAR)[0])
    (tmp_path / "south.jpg").write_bytes(render_jpeg(Scene(1, SIZE_WH), 0))

    def views(*names):
        return [{"name": name, "reference": f"{name}.jpg"} for name in names]

    with CameraServer(CLEAR) as server:
        good = [
            {"name": "ptz", "url": server.snapshot_url, "views": views("south", "north")},
            {"name": "ftp", "watch": "ftp"},
            {"name": "pushed", "push": True},
        ]
        wrong_path = server.snapshot_url.replace("snapshot.jpg", "x?code={password}")
        bad = [
            {"name": "moved", "url": wrong_path, "password_env": "SECRET"},
            {"name": "unset", "url": f"{wrong_path}&2", "password_env": "NOT_SET"},
            {"name": "twins", "push": True, "views": views("north", "copy")},
            {"name": "lost", "push": True, "views": views("east")},
        ]
        passed = CliRunner().invoke(app, ["check", str(write_site(tmp_path, good))])
        failed = CliRunner().invoke(app, ["check", str(write_site(tmp_path, bad + good))])
    assert passed.exit_code == 0
    assert "ptz: 640x360 snapshots, at view north\nftp: 640x360 stills" in passed.stdout
    assert (failed.exit_code, str(failed.exception)) == (1, "4 of 7 cameras cannot be used")
    causes = ("moved: url: .*404", "unset: password_env", "twins: .*same scene", "lost: view east")
    for cause, line in zip(causes, failed.stderr.splitlines(), strict=True):
        assert re.search(cause, line)
    assert "hunter2" not in failed.output


def test_paths_in_settings_are_relative_to_the_site_file_too(tmp_path):
    (tmp_path / "ca.pem").touch()
    site = read(tmp_path, "settings: {media_url: media, kafka_ca_file: ca.pem}")
    settings = load_settings(site.settings, {})
    assert settings.media_url == str(tmp_path / "media")
    assert settings.kafka_ca_file == tmp_path / "ca.pem"
    assert read(tmp_path, "settings: {media_url: 's3://a/b'}").settings.media_url == "s3://a/b"


@pytest.mark.parametrize("text", ["", "# to do\n", "cameras:\n"])
def test_an_empty_file_is_not_a_site_with_nothing_to_watch(tmp_path, text):
    with pytest.raises(InputError, match="it is empty"):
        read(tmp_path, text)


def test_cameras_that_stand_together_share_a_tower_and_views_inherit(tmp_path):
    text = """
sensitivity: low
cameras:
  - {name: a, push: true, latitude: 40, longitude: 9}
  - {name: b, push: true, latitude: 40.0002, longitude: 9}
  - {name: c, push: true, latitude: 41, longitude: 9}
  - {name: d, push: true, latitude: 41, longitude: 9, tower: peak}
  - name: e
    url: http://127.0.0.1/snapshot?token=Profile_1&password=
  - name: f
    push: true
    sensitivity: normal
    azimuth_error_deg: 5
    views: [{name: near, sensitivity: high}, {name: far, azimuth_error_deg: 1}]
"""
    site = read(tmp_path, text)
    assert [camera.tower for camera in site.cameras] == ["a", "a", "peak", "peak", "e", "f"]
    assert [view.azimuth_error_deg for view in site.cameras[-1].views] == [5, 1]
    views = ("a/main", "f/near", "f/far", "f/other-1")
    assert list(map(site.sensitivity_of, views)) == ["low", "high", "normal", "normal"]
