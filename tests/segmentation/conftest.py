import json

import PIL.Image
import pytest

from tests.segmentation.pictures import burning, scrub


@pytest.fixture(scope="session")
def drawn_data(tmp_path_factory):
    """A data folder with every kind of label, in `train` and in `val`."""
    data = tmp_path_factory.mktemp("data")
    image, flame = burning(200, 160, centre=(100, 80))
    (data / "tower").mkdir()
    pictures = {"fire.png": image, "mask.png": flame, "clear.png": scrub(200, 160)}
    pictures |= {"tower/0.png": scrub(320, 240), "tower/1.png": image}
    for name, pixels in pictures.items():
        PIL.Image.fromarray(pixels).save(data / name)
    boxes, none = [[70, 50, 130, 110]], {"boxes": []}
    masked = {"boxes": boxes, "mask": "mask.png"}
    tower = {"label": "smoke", "interval_s": 60, "onset_frame": 1, "boxes": {"1": boxes}}
    manifests = {
        "stills": [
            {"path": "fire.png", "fire": masked, "smoke": None},
            {"path": "fire.png", "fire": None, "smoke": masked},
            {"path": "fire.png", "fire": {"boxes": boxes}, "smoke": {"boxes": boxes}},
            {"path": "clear.png", "fire": none, "smoke": none},
        ],
        "sequences": [{"path": "tower", **tower}],
    }
    for name, rows in manifests.items():
        lines = (row | {"split": s, "scene": s} for row in rows for s in ("train", "val"))
        (data / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return data
