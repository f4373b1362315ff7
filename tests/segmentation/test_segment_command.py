"""`plumewatch segment`, with the shipped networks."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import PIL.Image
import pytest
from PIL.ExifTags import Base
from typer.testing import CliRunner

from plumewatch.cli.main import app
from plumewatch.cli.segment_files import output_stems
from plumewatch.errors import InputError
from plumewatch.inference.bundle import SHIPPED, Bundle
from plumewatch.quadtree.segmenter import Segmenter
from tests.segmentation.pictures import burning, drone_file, scrub

IMAGE, FLAME = burning()
STORED_AS = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 4: "FLIP_TOP_BOTTOM", 5: "TRANSPOSE"}
STORED_AS |= {6: "ROTATE_90", 7: "TRANSVERSE", 8: "ROTATE_270"}


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def segment(*arguments, out="out"):
    return CliRunner().invoke(app, ["segment", *arguments, "--out", out], catch_exceptions=False)


def save(name, image=IMAGE, **options):
    Path(name).parent.mkdir(exist_ok=True)
    PIL.Image.fromarray(image).save(name, **options)
    return name


def names(folder):
    return sorted(path.name for path in Path(folder).iterdir())


def mask(name):
    return np.asarray(PIL.Image.open(f"out/{name}.png"))


def iou(marked, truth):
    return ((marked > 0) & truth).sum() / ((marked > 0) | truth).sum()


def test_masks_overlay_and_regions():
    result = segment(save("ridge.png"), "--json")
    line = json.loads(result.stdout)
    assert result.exit_code == 0
    assert names("out") == ["ridge.fire.png", "ridge.overlay.jpg", "ridge.smoke.png"]
    fire = mask("ridge.fire")
    assert set(np.unique(fire)) == {0, 255} and iou(fire, FLAME) > 0.6
    assert mask("ridge.smoke").shape == FLAME.shape
    regions = [region for region in line["regions"] if region["kind"] == "fire"]
    assert sum(region["area_px"] for region in regions) == np.count_nonzero(fire)
    assert cv2.pointPolygonTest(np.float32(regions[0]["polygon"]), (300, 80), False) > 0
    assert (line["geojson"], line["no_position"]) == (None, "it has no GPS position")
    change = np.abs(np.asarray(PIL.Image.open("out/ridge.overlay.jpg")) - IMAGE.astype(int))
    assert change[FLAME].mean() > 15 > 4 > change[200:, :200].mean()


def test_the_tree_is_drawn_on_request():
    save("wide.png", scrub(1200, 600))
    for options, is_drawn in (([], False), (["--tree"], True)):
        assert "no fire, no smoke" in segment("wide.png", *options).stdout
        assert (cv2.imread("out/wide.overlay.jpg")[:, 600].mean() > 200) == is_drawn


def test_a_fire_of_a_few_pixels_is_found_in_4k():
    image, flame = burning(3840, 2160, centre=(2700, 1400), radius=10)
    segment(save("4k.bmp", image))
    assert iou(mask("4k.fire"), flame) > 0.4


def test_every_orientation_and_lossless_form_gives_the_same_mask():
    save("in/plain.png")
    for orientation, turn in STORED_AS.items():
        exif = PIL.Image.Exif()
        exif[Base.Orientation] = orientation
        stored = PIL.Image.fromarray(IMAGE).transpose(PIL.Image.Transpose[turn])
        stored.save(f"in/turned{orientation}.png", exif=exif)
    save("in/alpha.webp", cv2.cvtColor(IMAGE, cv2.COLOR_RGB2RGBA), lossless=True)
    PIL.Image.fromarray(IMAGE).convert("CMYK").save("in/cmyk.TIF")
    cv2.imwrite("in/deep.tiff", IMAGE[..., ::-1].astype(np.uint16) * 257)
    assert segment("in").exit_code == 0
    assert mask("plain.fire").any()
    for path in Path("in").iterdir():
        assert np.array_equal(mask(f"{path.stem}.fire"), mask("plain.fire")), path


@pytest.mark.parametrize("shape", [(1, 1), (3, 70_000), (900, 2)])
def test_grey_images_of_odd_shapes(shape):
    assert segment(save("odd.png", np.full(shape, 90, np.uint8))).exit_code == 0
    assert mask("odd.fire").shape == shape and not mask("odd.fire").any()
    assert cv2.imread("out/odd.overlay.jpg") is not None


def test_bad_inputs_are_named_and_the_rest_are_done():
    Path("cut.jpg").write_bytes(drone_file(IMAGE)[:3000])
    Path("empty").mkdir()
    result = segment("cut.jpg", "gone.png", "empty", save("good.png"), "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["source"] == "good.png"
    for cause in (
        "cut.jpg: the image is damaged",
        "gone.png: No such",
        "empty: the folder holds no",
    ):
        assert cause in result.stderr
    assert all(name.startswith("good.") for name in names("out"))


def test_one_stem_twice_gives_two_results():
    result = segment(save("a/1.png"), save("b/1.jpg", scrub(64, 48)), "--json")
    files = [json.loads(line)["files"]["fire"] for line in result.stdout.splitlines()]
    assert [PIL.Image.open(file).size for file in files] == [(400, 300), (64, 48)]


@pytest.mark.parametrize(
    ("images", "stems"),
    [
        (["a/x.jpg", "b/X.png", "x-2.jpg"], ["x", "X-3", "x-2"]),
        (["x.jpg", "out/x.fire.png"], ["x-2", "x.fire"]),
    ],
)
def test_no_result_overwrites_another_or_an_input(images, stems):
    assert output_stems([Path(image) for image in images], Path("out")) == stems


def test_results_beside_their_images_are_not_segmented_again():
    save("in/ridge.png")
    assert segment("in", out="in").stdout == segment("in", out="in").stdout
    assert len(names("in")) == 4


def test_a_drone_photo_is_located_and_its_position_does_not_outlive_it():
    Path("dji.jpg").write_bytes(drone_file(IMAGE))
    line = json.loads(segment("dji.jpg", "--json").stdout)
    assert line["geojson"] == json.loads(Path("out/dji.geojson").read_text())
    fire = line["geojson"]["features"][0]
    assert fire["properties"]["area_m2"] == pytest.approx(
        fire["properties"]["area_px"] * 0.3606**2, rel=0.05
    )
    longitude, latitude = fire["geometry"]["coordinates"][0][0]
    assert -70.25 < longitude < -70.249 and -33.5 < latitude < -33.499

    segment(save("dji.jpg"))
    assert not Path("out/dji.geojson").exists()
    Path("out/dji.geojson").write_text('{"type": "FeatureCollection", "features": []}')
    segment("dji.jpg")
    assert Path("out/dji.geojson").exists()


def test_a_bad_threshold_is_named(tmp_path):
    file = Path(shutil.copy(SHIPPED / "segmentation.json", tmp_path))
    thresholds = json.loads(file.read_text())
    thresholds["smoke"]["pixel_score"] = 50
    file.write_text(json.dumps(thresholds))
    with pytest.raises(InputError, match=r"smoke\.pixel_score"):
        Segmenter(None, Bundle(tmp_path))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
def test_100_megapixels_fit_in_memory():
    # A fire that is kept whole: its mask fills memory, and the search is soon over.
    image = np.tile(scrub(1250, 800), (10, 10, 1))
    flame, inside = burning(800, 800, centre=(400, 400), radius=200)
    large = cv2.resize(inside[200:600, 200:600].view(np.uint8), (8000, 8000))
    cv2.copyTo(cv2.resize(flame[200:600, 200:600], (8000, 8000)), large, image[:, :8000])
    cv2.imwrite("huge.jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR, dst=image))
    program = (
        "from plumewatch.cli.main import app;"
        "app(['segment', 'huge.jpg', '--out', 'out'], standalone_mode=False);"
        "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    )
    output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert "fire in" in output
    assert int(output.split()[-1]) * 1024 < 1.5e9
