"""What every part of the site file shares: names, paths, and secrets that are kept elsewhere."""

import os
from collections import Counter
from pathlib import Path
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict

from plumewatch.errors import InputError
from plumewatch.runtime.settings import beside_site_file


def _plain_name(name: str) -> str:
    bare = name.replace("-", "").replace("_", "")
    if not (bare.isascii() and bare.isalnum() and len(name) <= 63):
        raise ValueError("use up to 63 of the letters A to Z, digits, - and _")
    return name


Name = Annotated[str, AfterValidator(_plain_name)]
NearbyPath = Annotated[Path, AfterValidator(beside_site_file)]


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)


def check_unique(names: list[str]) -> None:
    """Regardless of case, because names become file names."""
    counts = Counter(name.lower() for name in names)
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise ValueError(f"the name {', '.join(repeated)} is used more than once")


def read_secret(field: str, variable: str, file: Path | None) -> str:
    """What `FIELD_env` or `FIELD_file` points to. Empty if neither is given."""
    if variable:
        if variable not in os.environ:
            raise InputError(f"{field}_env: no variable of that name is set")
        return os.environ[variable]
    if not file:
        return ""
    try:
        return file.read_text(encoding="utf-8-sig").rstrip("\r\n")
    except (OSError, UnicodeError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise InputError(f"{field}_file: {file}: {cause}") from None
