"""`plumewatch stage-models`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from plumewatch.errors import InputError
from plumewatch.inference.bundle import SHIPPED, Bundle


def stage_models(
    folder: Annotated[Path, typer.Argument(file_okay=False, help="Where the copy goes.")],
    source: Annotated[
        str, typer.Option(show_default="the shipped models", help="A folder or s3://BUCKET/PREFIX.")
    ] = str(SHIPPED),
    tensorrt: Annotated[
        Literal["off", "FP32", "FP16"], typer.Option(help="Have Triton use TensorRT.")
    ] = "off",
) -> None:
    """Copy a model repository for Triton or a service, and check its weights."""
    from plumewatch.inference.staging import copy_repository, use_tensorrt
    from plumewatch.runtime.faults import Unavailable

    try:
        copy_repository(source, folder)
    except Unavailable as error:
        raise InputError(str(error)) from None
    typer.echo(f"{folder}: bundle {Bundle(folder).version}")
    if tensorrt != "off":
        use_tensorrt(folder, tensorrt)
