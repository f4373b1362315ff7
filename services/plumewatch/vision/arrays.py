"""Names for the arrays that the project passes around."""

from typing import Any, TypeAlias

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Image: TypeAlias = NDArray[Any]
"""An upright RGB picture: `uint8`, height x width x 3."""
Box: TypeAlias = tuple[float, float, float, float]
"""x1, y1, x2, y2 in pixels."""
