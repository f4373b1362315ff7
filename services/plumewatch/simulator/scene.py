"""What one simulated camera sees at any moment."""

import math

import cv2
import numpy as np

from plumewatch.errors import InputError
from plumewatch.simulator.clouds import Clouds
from plumewatch.simulator.landscape import Landscape
from plumewatch.simulator.plume import Plume
from plumewatch.vision.arrays import Box, Image

MIN_SIDE, MAX_SIDE = 96, 4096
_GRAIN_SIGMA, _GRAIN_MEAN, _GRAIN_MARGIN = 1.5, 16, 64
_SHAKE_PX = 0.25


class Scene:
    """A picture depends only on the arguments and the time, so frames can come in any order.

    A seed gives the same landscape with or without a fire. `ignition_s=None` is a clear scene.
    """

    def __init__(
        self, seed: int = 0, size_wh: tuple[int, int] = (960, 540), ignition_s: float | None = None
    ) -> None:
        if not all(MIN_SIDE <= side <= MAX_SIDE for side in size_wh):
            raise InputError(f"width and height must be from {MIN_SIDE} to {MAX_SIDE} pixels")
        self.seed, self.size_wh, self.ignition_s = seed, size_wh, ignition_s
        rng = np.random.default_rng(seed)
        landscape = Landscape(rng, size_wh)
        self._backdrop = landscape.picture.clip(0, 255).astype(np.uint8)
        self._clouds, self._plume = Clouds(rng, landscape), Plume(rng, landscape)
        self.origin_xy = self._plume.origin_xy
        """Where the fire starts, if there is one."""
        self.focal_px = landscape.focal_px
        self.fov_deg = 2 * math.degrees(math.atan2(size_wh[0] / 2, self.focal_px))
        self._phase = rng.uniform(0, 100)
        shape = size_wh[1] + _GRAIN_MARGIN, size_wh[0] + _GRAIN_MARGIN, 3
        self._grain = rng.normal(_GRAIN_MEAN + 0.5, _GRAIN_SIGMA, shape).astype(np.uint8)

    def render(self, time_s: float) -> Image:
        picture = self._backdrop.copy()
        self._clouds.draw(picture, time_s)
        if (age_s := self._age_s(time_s)) > 0:
            self._plume.draw(picture, age_s)
        return self._photograph(picture, time_s)

    def plume_box(self, time_s: float) -> Box | None:
        """Around the smoke that can be seen. None while there is none."""
        age_s = self._age_s(time_s)
        return self._plume.box(age_s) if age_s > 0 else None

    def _age_s(self, time_s: float) -> float:
        return 0.0 if self.ignition_s is None else time_s - self.ignition_s

    def _photograph(self, picture: Image, time_s: float) -> Image:
        """Adds the mast's shake, the drift of exposure and the sensor's noise."""
        dx, dy = (_SHAKE_PX * self._wander(time_s / period_s) for period_s in (0.9, 1.3))
        shake = np.array([[1, 0, dx], [0, 1, dy]])
        shaken = cv2.warpAffine(picture, shake, self.size_wh, borderMode=cv2.BORDER_REPLICATE)
        rng = np.random.default_rng([self.seed, abs(round(time_s * 1000))])
        (left, top), (width, height) = rng.integers(_GRAIN_MARGIN, size=2), self.size_wh
        grain = self._grain[top : top + height, left : left + width]
        exposure = 1 + 0.025 * self._wander(time_s / 170)
        return cv2.addWeighted(shaken, exposure, grain, 1, -_GRAIN_MEAN)

    def _wander(self, turns: float) -> float:
        """From -1 to 1, smoothly, and never quite repeating."""
        return 0.6 * math.sin(turns + self._phase) + 0.4 * math.sin(math.e * turns - self._phase)
