"""Labelled footage: sequences.jsonl, clips.jsonl and stills.jsonl (see docs/training.md)."""

from pathlib import Path
from typing import Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, PositiveFloat, ValidationError, model_validator

from plumewatch.errors import InputError
from plumewatch.vision.arrays import Box

Split = Literal["train", "val", "test"]


class Row(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    path: Path
    """Relative in the file; joined to the data folder when read."""
    split: Split
    scene: str
    source: str = ""


class Sequence(Row):
    label: Literal["smoke", "clear"]
    interval_s: PositiveFloat
    onset_frame: int | None = None
    boxes: dict[int, list[Box]] = {}

    @model_validator(mode="after")
    def _has_an_onset_if_it_burns(self) -> Self:
        if (self.label == "smoke") != (self.onset_frame is not None):
            raise ValueError("a smoke sequence needs an onset_frame, and a clear one has none")
        return self


class Clip(Row):
    label: Literal["smoke", "fire_smoke", "cloud", "fog", "chimney", "clear", "other"]
    camera: Literal["fixed", "moving"] = "fixed"
    plume: Box | None = None

    @property
    def is_fire(self) -> bool:
        return self.label in ("smoke", "fire_smoke")


class Labels(BaseModel):
    boxes: list[Box]
    mask: Path | None = None


class Still(Row):
    view: str = ""
    smoke: Labels | None = None
    """None means not labelled; no boxes means known to hold none."""
    fire: Labels | None = None


R = TypeVar("R", bound=Row)


def read_sequences(data: Path, split: Split) -> list[Sequence]:
    return _read(data / "sequences.jsonl", Sequence, split)


def read_clips(data: Path, split: Split) -> list[Clip]:
    return _read(data / "clips.jsonl", Clip, split)


def read_stills(data: Path, split: Split) -> list[Still]:
    stills = _read(data / "stills.jsonl", Still, split)
    for still in stills:
        for labels in (still.smoke, still.fire):
            if labels and labels.mask:
                labels.mask = data / labels.mask
    return stills


def _read(manifest: Path, kind: type[R], split: Split) -> list[R]:
    """A data folder need not have all three manifests."""
    if not any(manifest.parent.glob("*.jsonl")):
        raise InputError(f"{manifest.parent}: no sequences.jsonl, clips.jsonl or stills.jsonl")
    if not manifest.exists():
        return []
    rows = []
    text = manifest.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            row = kind.model_validate_json(line)
        except ValidationError as error:
            first = error.errors()[0]
            cause = ": ".join([*map(str, first["loc"]), first["msg"]])
            raise InputError(f"{manifest}, line {number}: {cause}") from None
        row.path = manifest.parent / row.path
        rows.append(row)
    return [row for row in rows if row.split == split]
