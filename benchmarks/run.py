"""What a benchmark is given, and what it yields."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

CACHE = Path(__file__).parents[1] / ".cache/bench"
HEADER = "| benchmark | measure | result | target | met |\n| --- | --- | --- | --- | --- |"
_TUNING = ("PLUMEWATCH_", "OMP_", "OPENBLAS_", "OPENCV_")


@dataclass(frozen=True)
class Run:
    scratch: Path
    data: Path | None
    split: str
    seed: int
    small: bool

    def scaled(self, full: int, least: int = 1) -> int:
        return max(least, full // 10) if self.small else full


@dataclass(frozen=True)
class Row:
    measure: str
    result: str
    target: str = ""
    is_met: bool | None = None

    def markdown(self, benchmark: str) -> str:
        met = "" if self.is_met is None else "yes" if self.is_met else "**no**"
        return f"| `{benchmark}` | {self.measure} | {self.result} | {self.target} | {met} |"


def times_less(measure: str, ours_s: float, theirs_s: float, target: float | None) -> Row:
    gain = theirs_s / ours_s
    result = f"{gain:.1f}x less: {milliseconds(ours_s)} against {milliseconds(theirs_s)}"
    return (
        Row(measure, result, f"{target}x less", gain >= target) if target else Row(measure, result)
    )


def milliseconds(seconds: float) -> str:
    return f"{1000 * seconds:,.{1 if seconds < 0.02 else 0}f} ms"


def cached(name: str, make: Callable[[Path], object]) -> Path:
    """A file or folder that `make` writes once. A half-made one is never taken for whole."""
    path = CACHE / name
    if not path.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=CACHE) as drafts:
            make(Path(drafts, name))
            Path(drafts, name).rename(path)
    return path


def use_default_settings() -> None:
    for name in [name for name in os.environ if name.startswith(_TUNING)]:
        del os.environ[name]
