"""A layer of fair-weather cloud that drifts and slowly changes shape."""

import cv2
import numpy as np

from plumewatch.simulator.landscape import Landscape
from plumewatch.simulator.noise import Noise, smoothstep
from plumewatch.vision.arrays import Image

_COARSENESS = 2  # clouds are soft, so they are worked out at half size


class Clouds:
    def __init__(self, rng: np.random.Generator, landscape: Landscape) -> None:
        self._banks, self._wisps = Noise(rng, 1.9), Noise(rng, 1.4)
        self._threshold = rng.uniform(0.6, 1.4)
        self._speed = rng.uniform(0.0006, 0.0012) * float(rng.choice([-1, 1]))
        self._sky_share = landscape.sky_share[: round(landscape.horizon_row)]
        height, width = self._sky_share.shape
        rows, columns = np.mgrid[:height:_COARSENESS, :width:_COARSENESS].astype(np.float32)
        elevation = (height - rows) / landscape.focal_px
        self._y = 0.8 / (elevation + 0.09)
        self._x = 0.8 * self._y * (columns - width / 2) / landscape.focal_px
        self._clarity = smoothstep(0.04, 0.16, elevation)

    def draw(self, picture: Image, time_s: float) -> None:
        drift = self._speed * time_s
        banks = self._banks.at(self._x, self._y, (drift, 0.2 * drift))
        wisps = self._wisps.at(3 * self._x, 3 * self._y, (3.6 * drift, 0))
        depth = banks + 0.3 * wisps - self._threshold
        above = self._banks.at(self._x, self._y, (drift, 0.2 * drift - 0.05)) - self._threshold
        shade = smoothstep(0.1, 1.8, above + 0.15 * wisps)
        colour = cv2.merge([250 - 72 * shade, 250 - 66 * shade, 253 - 48 * shade]).astype(np.uint8)

        height, width = self._sky_share.shape
        opacity = cv2.resize(smoothstep(0, 0.7, depth) * self._clarity, (width, height))
        opacity *= self._sky_share
        sky = picture[:height]
        sky[:] = cv2.blendLinear(sky, cv2.resize(colour, (width, height)), 1 - opacity, opacity)
