"""An image in; fire and smoke masks and regions out."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated

from pydantic import BaseModel, Field, PositiveFloat, PositiveInt, TypeAdapter, ValidationError

from plumewatch.errors import InputError
from plumewatch.inference.bundle import Bundle
from plumewatch.inference.contract import Inference
from plumewatch.quadtree.networks import KINDS, PatchNetworks
from plumewatch.vision.arrays import Array, Image
from plumewatch.vision.blending import blend
from plumewatch.vision.quadtree import Classify, Node, Patch, SearchSettings, Segment, search
from plumewatch.vision.regions import Region, keep_regions

Share = Annotated[float, Field(gt=0, le=1)]
Strategy = Callable[[tuple[int, int], Classify, Segment, SearchSettings], list[Node]]


class Thresholds(BaseModel, extra="forbid", frozen=True):
    """One kind's part of segmentation.json; docs/segmentation.md explains each."""

    seg_threshold: Share
    max_neg_size: PositiveInt
    min_seg_size: PositiveInt
    patch_score: Share
    faint_score: Share
    follow_score: Share
    parent_weight: PositiveFloat
    pixel_score: Share
    region_score: Share


@dataclass(frozen=True)
class Segmentation:
    size_wh: tuple[int, int]
    masks: dict[str, Array]
    """For "fire" and "smoke": `uint8`, 0 or 255, the size of the image."""
    regions: list[Region]
    """Fire before smoke, and the largest first."""
    leaves: dict[str, list[Patch]]
    """Where each kind's search stopped."""


class Segmenter:
    """Keeps nothing between images, so threads may share one."""

    def __init__(self, inference: Inference, bundle: Bundle) -> None:
        self._inference = inference
        stored = bundle.thresholds("segmentation")
        try:
            self._thresholds = TypeAdapter(dict[str, Thresholds]).validate_python(
                {kind: stored.get(kind) for kind in KINDS}
            )
        except ValidationError as error:
            first = error.errors()[0]
            setting = ".".join(map(str, first["loc"]))
            raise InputError(f"segmentation.json: {setting}: {first['msg']}") from None

    def segment(self, image: Image, strategy: Strategy = search) -> Segmentation:
        """`strategy` is for evaluation, which compares the search with simpler ways to look."""
        networks = PatchNetworks(self._inference, image)
        masks, regions, leaves = {}, [], {}
        for kind, thresholds in self._thresholds.items():
            masks[kind], found, leaves[kind] = segment_kind(networks, kind, thresholds, strategy)
            regions += found
        return Segmentation(networks.size_wh, masks, regions, leaves)


def segment_kind(
    networks: PatchNetworks, kind: str, thresholds: Thresholds, strategy: Strategy = search
) -> tuple[Array, list[Region], list[Patch]]:
    """One kind's mask, regions and leaves."""
    settings = SearchSettings(
        thresholds.seg_threshold,
        thresholds.max_neg_size,
        thresholds.min_seg_size,
        thresholds.patch_score,
        thresholds.faint_score,
        thresholds.follow_score,
    )
    classify, segment = partial(networks.classify, kind), partial(networks.segment, kind)
    nodes = strategy(networks.size_wh, classify, segment, settings)
    mask = blend(
        nodes, networks.size_wh, settings, thresholds.parent_weight, thresholds.pixel_score
    )
    regions = keep_regions(mask, kind, thresholds.region_score)
    return mask, regions, [node.patch for node in nodes if node.is_leaf]
