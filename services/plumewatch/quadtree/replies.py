"""A segmentation as a message that is no larger than its receiver takes."""

import json
from dataclasses import replace

import cv2

from plumewatch.quadtree.geojson import to_geojson
from plumewatch.quadtree.segmenter import Segmentation
from plumewatch.runtime.messages import box_message
from plumewatch.v1 import quadtree_pb2 as api
from plumewatch.vision.encoding import mask_png
from plumewatch.vision.ground import CameraPose

REPLY_BYTES = 4_000_000
EVENT_BYTES = 900_000
_MOST_REGIONS = 4096


def as_message(
    found: Segmentation, pose: CameraPose | None, version: str, most_bytes: int
) -> api.Segmentation:
    """What is too large loses small regions, or detail of its masks, whichever takes more room."""
    width, height = found.size_wh
    by_size = sorted(found.regions, key=lambda region: -region.area_px)
    count, step = min(len(by_size), _MOST_REGIONS), 1
    while True:
        message = api.Segmentation(width=width, height=height, model_version=version)
        message.reduced = step > 1 or count < len(by_size)
        kept = replace(found, regions=by_size[:count])
        if pose:
            message.geojson = json.dumps(to_geojson(kept, pose))
        for kind, pixels in found.masks.items():
            mask = getattr(message, kind)
            mask.png = mask_png(pixels[::step, ::step])
            mask.coverage = cv2.countNonZero(pixels) / pixels.size
            for region in kept.regions:
                if region.kind == kind:
                    box = box_message(region.box)
                    mask.regions.add(box=box, area_px=region.area_px, score=region.score)
        if message.ByteSize() <= most_bytes:
            return message
        if len(message.fire.png) + len(message.smoke.png) > message.ByteSize() / 2:
            step *= 2
        else:
            count //= 2
