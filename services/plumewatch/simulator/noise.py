"""Endless smooth noise, of which terrain, clouds and smoke are all made."""

import cv2
import numpy as np

from plumewatch.vision.arrays import Array

_TILE = 512


class Noise:
    """Zero mean and unit variance. Its largest features are about one unit across.

    The lower `smoothness` is, the more fine detail there is.
    """

    def __init__(self, rng: np.random.Generator, smoothness: float, units: int = 8) -> None:
        cycles = np.hypot(np.fft.fftfreq(_TILE)[:, None], np.fft.rfftfreq(_TILE)) * _TILE
        amplitude = (cycles**2 + (units / 2) ** 2) ** (-smoothness / 2)
        tile = np.fft.irfft2(np.fft.rfft2(rng.standard_normal((_TILE, _TILE))) * amplitude)
        self._tile = ((tile - tile.mean()) / tile.std()).astype(np.float32)
        self._units = units

    def at(self, x: Array, y: Array, drift_xy: tuple[float, float] = (0, 0)) -> Array:
        """`x` and `y` are float32 grids of one shape."""
        scale = _TILE / self._units
        # Wrapped before it meets float32, so that motion is still smooth after days.
        dx, dy = (float(drift % self._units) for drift in drift_xy)
        columns, rows = (x + dx) * scale, (y + dy) * scale
        return cv2.remap(self._tile, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def smoothstep(low: float, high: float, value: Array) -> Array:
    ramp = np.clip((value - low) / (high - low), 0, 1)
    return np.asarray(ramp * ramp * (3 - 2 * ramp))


def mix(a: Array, b: Array, share_of_b: Array) -> Array:
    """Blends colours by a grid of weights."""
    return np.asarray(a + (b - a) * share_of_b[..., None], np.float32)
