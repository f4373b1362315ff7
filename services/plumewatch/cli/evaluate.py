"""`plumewatch evaluate`."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from plumewatch.cli.options import Encoder, Models, Verifier
from plumewatch.inference.bundle import SHIPPED, Bundle


def evaluate(
    data: Annotated[
        Path, typer.Argument(exists=True, file_okay=False, help="A folder with the manifests.")
    ],
    split: Literal["train", "val", "test"] = "val",
    only: Annotated[
        Literal["detection", "segmentation"] | None, typer.Option(help="Score one job, not both.")
    ] = None,
    as_video: Annotated[
        bool, typer.Option("--as-video", help="Play sequences as H.264 at their true timing.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON instead of tables.")] = False,
    models: Models = SHIPPED,
    encoder: Encoder = "compact",
    verifier: Verifier = "student",
) -> None:
    """Score the models on a split of labelled footage."""
    import rich

    from plumewatch.evaluation.detection import evaluate_detection
    from plumewatch.evaluation.detection_tables import detection_tables
    from plumewatch.evaluation.segmentation import evaluate_segmentation, segmentation_tables
    from plumewatch.inference.embedded import OnnxInference

    bundle = Bundle(models, encoder, verifier)
    inference = OnnxInference(bundle)
    result: dict[str, Any] = {"split": split, "model_version": bundle.version}
    tables = []
    if only != "segmentation":
        result["detection"] = evaluate_detection(data, split, inference, bundle, as_video)
        tables += detection_tables(result["detection"])
    if only != "detection":
        result["segmentation"] = evaluate_segmentation(data, split, inference, bundle)
        tables += segmentation_tables(result["segmentation"])
    if as_json:
        print(json.dumps(result))
    else:
        rich.print(*tables)
