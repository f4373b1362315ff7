"""Names and writes the files of `segment`."""

import json
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from unicodedata import normalize

import cv2

from plumewatch.quadtree.segmenter import Segmentation
from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.overlay import draw_patches, outline, tint

ENDINGS = {
    "fire": ".fire.png",
    "smoke": ".smoke.png",
    "overlay": ".overlay.jpg",
    "geojson": ".geojson",
}
_LONGEST_JPEG_PX = 65_500


def output_stems(images: Sequence[Path], out: Path) -> list[str]:
    """Each image's own stem, unless that would overwrite an input or another image's results."""
    in_out = [image for image in images if os.path.realpath(image.parent) == os.path.realpath(out)]
    names = {_folded(image.name) for image in in_out}
    taken = {name.removesuffix(e) for name in names for e in ENDINGS.values() if name.endswith(e)}
    natural = {_folded(image.stem) for image in images}
    stems = []
    for image in images:
        stem, number = image.stem, 1
        while _folded(stem) in taken or (number > 1 and _folded(stem) in natural):
            number += 1
            stem = f"{image.stem}-{number}"
        taken.add(_folded(stem))
        stems.append(stem)
    return stems


def draw_overlay(image: Image, found: Segmentation, tree: bool) -> None:
    """Over `image` itself, to save a copy. Fire goes on top."""
    for kind in reversed(found.masks):
        tint(image, found.masks[kind], kind)
        draw_patches(image, found.leaves[kind] if tree else [])
    for region in reversed(found.regions):
        outline(image, region)


def write_results(
    out: Path, stem: str, overlay: Image, found: Segmentation, geojson: dict[str, Any] | None
) -> dict[str, str]:
    """The paths written, by role. Spoils `overlay`."""
    cv2.cvtColor(overlay, cv2.COLOR_RGB2BGR, dst=overlay)
    if (excess := max(overlay.shape) / _LONGEST_JPEG_PX) > 1:
        overlay = cv2.resize(overlay, [max(1, int(side / excess)) for side in found.size_wh])
    contents = {kind: _encoded(mask, ".png") for kind, mask in found.masks.items()}
    contents["overlay"] = _encoded(overlay, ".jpg")
    paths = {role: out / f"{stem}{ending}" for role, ending in ENDINGS.items()}
    if geojson:
        contents["geojson"] = json.dumps(geojson).encode()
    for role, content in contents.items():
        paths[role].write_bytes(content)
    if not geojson:
        _remove_stale_positions(paths["geojson"])
    return {role: str(paths[role]) for role in contents}


def _remove_stale_positions(path: Path) -> None:
    """An earlier image's positions must not pass for this one's. A user's own GeoJSON stays."""
    if path.is_file():
        with path.open("rb") as file:
            ours = file.read(64).startswith(b'{"type": "FeatureCollection", "assumption": ')
        if ours:
            path.unlink()


def _encoded(pixels: Array, suffix: str) -> bytes:
    return cv2.imencode(suffix, pixels)[1].tobytes()


def _folded(name: str) -> str:
    """Names that macOS or Windows would take for the same file."""
    return normalize("NFC", name).casefold()
