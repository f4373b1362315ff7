"""Runs `segment` over its images, and says what it finds."""

import json
import os
from pathlib import Path
from typing import Any

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from shapely.geometry import mapping

from plumewatch.cli.segment_files import ENDINGS, draw_overlay, output_stems, write_results
from plumewatch.errors import InputError
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.embedded import OnnxInference
from plumewatch.media.folders import MAX_STILL_BYTES, is_still
from plumewatch.media.stills import decode_still
from plumewatch.quadtree.drone_tags import NoPose, read_pose
from plumewatch.quadtree.geojson import to_geojson
from plumewatch.quadtree.segmenter import Segmentation, Segmenter
from plumewatch.vision.regions import Region

_ALL_CORES = 0


class SegmentRun:
    def __init__(self, bundle: Bundle, out: Path, as_json: bool, tree: bool) -> None:
        self._segmenter = Segmenter(OnnxInference(bundle, _ALL_CORES), bundle)
        self._version = bundle.version
        self._out = out
        self._as_json = as_json
        self._tree = tree
        self._all_good = True
        self._console = Console(stderr=True)

    def run(self, arguments: list[Path]) -> bool:
        """Whether every input could be used."""
        try:
            self._out.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{self._out}: cannot make the folder: {error.strerror}") from None
        images = list(dict.fromkeys(path for named in arguments for path in self._images(named)))
        progress = Progress(
            *Progress.get_default_columns(),
            MofNCompleteColumn(),
            console=self._console,
            transient=True,
            redirect_stdout=Console().is_terminal,
            disable=not self._console.is_terminal,
        )
        with progress:
            jobs = list(zip(images, output_stems(images, self._out), strict=True))
            for path, stem in progress.track(jobs, description="Segmenting"):
                try:
                    print(self._segment(path, stem), flush=True)
                except InputError as error:
                    self._report(path, str(error))
        return self._all_good

    def _images(self, argument: Path) -> list[Path]:
        try:
            if not argument.is_dir():
                return [argument]
            stills = sorted(filter(is_still, argument.iterdir()))
        except OSError as error:
            self._report(argument, error.strerror)
            return []
        # An earlier run's results are not pictures of a fire.
        images = [path for path in stills if not path.name.endswith(tuple(ENDINGS.values()))]
        if not images:
            self._report(argument, "the folder holds no images (subfolders are not searched)")
        return images

    def _segment(self, path: Path, stem: str) -> str:
        """Writes the image's files, and returns its line of output."""
        data = _read(path)
        image = decode_still(data)
        pose, no_position = None, None
        try:
            pose = read_pose(data, (image.shape[1], image.shape[0]))
        except NoPose as reason:
            no_position = str(reason)
        del data  # An uncompressed file is as large as its picture.

        found = self._segmenter.segment(image)
        geojson = to_geojson(found, pose) if pose else None
        draw_overlay(image, found, self._tree)
        try:
            files = write_results(self._out, stem, image, found, geojson)
        except OSError as error:
            raise InputError(f"cannot write its results to {self._out}: {error.strerror}") from None
        if not self._as_json:
            return _printable(f"{path}: {_summary(found, geojson)} -> {self._out / stem}.*")
        return json.dumps(
            {
                "source": str(path),
                "width": found.size_wh[0],
                "height": found.size_wh[1],
                "regions": [_described(region) for region in found.regions],
                "files": files,
                "geojson": geojson,
                "no_position": no_position,
                "model_version": self._version,
            }
        )

    def _report(self, path: Path, problem: str | None) -> None:
        self._all_good = False
        self._console.out(_printable(f"plumewatch: {path}: {problem}"), highlight=False)


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_STILL_BYTES:
            raise InputError(f"it is over the limit of {MAX_STILL_BYTES // 2**20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise InputError(error.strerror) from None


def _described(region: Region) -> dict[str, Any]:
    outside, *holes = mapping(region.polygon)["coordinates"]
    return {
        "kind": region.kind,
        "score": region.score,
        "area_px": region.area_px,
        "box": region.box,
        "polygon": outside,
        "holes": holes,
    }


def _summary(found: Segmentation, geojson: dict[str, Any] | None) -> str:
    parts = []
    for kind in found.masks:
        areas = [region.area_px for region in found.regions if region.kind == kind]
        regions = "1 region" if len(areas) == 1 else f"{len(areas)} regions"
        parts.append(f"{kind} in {regions} ({sum(areas):,} px)" if areas else f"no {kind}")
    placed = ", located as if on flat ground" if geojson and found.regions else ""
    return ", ".join(parts) + placed


def _printable(line: str) -> str:
    """A file's name need not be valid text."""
    return os.fsencode(line).decode(errors="replace")
