"""Our networks beside other people's. Theirs have untrained weights, which cost the same."""

import os
import site
import subprocess
import sys
import sysconfig
import venv
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import footage
from benchmarks.meters import cpu_of_call
from benchmarks.run import CACHE, Row, Run, cached, times_less
from plumewatch.evaluation.segmentation_data import read_image
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.tube_builder.detector import MODEL, detector_inputs, detector_size, find_candidates
from plumewatch.tube_builder.verifier import Verifier
from plumewatch.vision.resizing import resize
from plumewatch.vision.tubes import RESNET_CROP_SIZE, TUBE_LENGTH

_YOLO_PX, _DARKNET_PX = 1024, 416
_ULTRALYTICS = "ultralytics==8.4.190"
_EXPORT_YOLO = f"""
import sys, torch
from ultralytics.nn.tasks import DetectionModel
model = DetectionModel("yolo11s.yaml", nc=1, verbose=False).eval().fuse(verbose=False)
model.model[-1].export, model.model[-1].format = True, "onnx"
example = torch.rand(1, 3, {_YOLO_PX}, {_YOLO_PX})
torch.onnx.export(model, example, sys.argv[1], input_names=["image"], dynamo=False)
"""


def keyframe(run: Run) -> Iterator[Row]:
    bundle, picture = Bundle(), read_image(min(footage.simulated_stills(run).iterdir()))
    ours, papers = OnnxInference(bundle), OnnxInference(Bundle(cached("paper", _build_papers)))
    verifier, image = Verifier(ours, bundle), resize(picture, detector_size(footage.FULL_HD))

    def tube(side: int):
        return np.stack([resize(picture, (side, side))] * TUBE_LENGTH)

    small_tube, large_tube = tube(verifier.crop_size), tube(RESNET_CROP_SIZE)
    square = resize(picture, (_DARKNET_PX, _DARKNET_PX))

    def with_ours() -> None:
        find_candidates(ours, image, image, threshold=1)
        # At worst, a candidate gets a glance and then a whole tube.
        verifier.score([small_tube[:2]])
        verifier.score([small_tube])

    def with_papers() -> None:
        inputs = detector_inputs(square, None)
        papers.run(MODEL, **{name: array[None] for name, array in inputs.items()})
        papers.run("resnet50", crop=large_tube)

    spent_s = cpu_of_call(with_ours, 15), cpu_of_call(with_papers, 3)
    measure = "a 1080p keyframe and one tube, against Darknet-53 and ResNet50 on 30 crops"
    yield times_less(measure, *spent_s, 25)


def cpu_of_yolo11s() -> float:
    inference = OnnxInference(Bundle(cached("yolo11s", _build_yolo11s)))
    image = np.random.default_rng(0).random((1, 3, _YOLO_PX, _YOLO_PX), np.float32)
    return cpu_of_call(lambda: inference.run("yolo11s", image=image), 7)


def _build_papers(models: Path) -> None:
    # In a process of its own, so that PyTorch's threads are never counted as ours.
    subprocess.run([sys.executable, "-m", "benchmarks.paper_networks", models], check=True)


def _build_yolo11s(models: Path) -> None:
    """Ultralytics is under the AGPL, so it only ever enters an environment of its own."""
    home = CACHE / "ultralytics"
    venv.create(home, clear=True, symlinks=True)
    # It borrows PyTorch and the rest from this one.
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    python = home / "bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps"]
    subprocess.run([*install, _ULTRALYTICS], check=True, stdout=sys.stderr)
    offline = {"YOLO_OFFLINE": "1", "YOLO_AUTOINSTALL": "0", "YOLO_CONFIG_DIR": str(home)}
    (models / "yolo11s/1").mkdir(parents=True)
    export = [python, "-W", "ignore", "-c", _EXPORT_YOLO, models / "yolo11s/1/model.onnx"]
    subprocess.run(export, check=True, stdout=sys.stderr, cwd=home, env=os.environ | offline)
