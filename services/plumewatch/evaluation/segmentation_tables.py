"""The segmentation figures, for reading."""

from typing import Any

from rich.table import Table

from plumewatch.quadtree.networks import KINDS


def segmentation_tables(result: dict[str, Any]) -> list[Table]:
    tables = [_masks(kind, result["stills"]) for kind in KINDS]
    return [*tables, _targets(result["small_targets"])] if result["small_targets"] else tables


def _masks(kind: str, methods: dict[str, Any]) -> Table:
    title = f"{kind.capitalize()} masks, {methods['search'][kind]['images']} images"
    table = Table("", "IoU", "SD", "pixel accuracy", "ns a pixel", "negatives flagged", title=title)
    for name, figures in methods.items():
        own = figures[kind]
        numbers = own["iou"], own["iou_sd"], own["pixel_accuracy"], figures["ns_a_pixel"]
        cells = ("-" if number is None else str(number) for number in numbers)
        table.add_row(name, *cells, f"{own['flagged']} of {own['negatives']}")
    return table


def _targets(methods: dict[str, Any]) -> Table:
    title = f"Small targets in {methods['search']['images']} 4K images"
    table = Table("", "fires", "plumes", "stray fire", "stray smoke", "s, one fire", title=title)
    for name, figures in methods.items():
        found = ("{found} of {targets}".format(**figures[kind]) for kind in KINDS)
        stray = (str(figures[kind]["stray_regions"]) for kind in KINDS)
        table.add_row(name, *found, *stray, f"{figures['seconds_4k']:.2f}")
    return table
