"""Fractal hills under a clear sky, as seen from a tower. Distances are in kilometres."""

import cv2
import numpy as np

from plumewatch.simulator.noise import Noise, mix, smoothstep
from plumewatch.vision.arrays import Array

_NEAREST_KM, _FARTHEST_KM = 0.8, 70.0
_STEPS = 700


def _between(rng: np.random.Generator, a: tuple[int, ...], b: tuple[int, ...]) -> Array:
    return np.asarray(a + rng.random() * np.subtract(b, a))


class Landscape:
    def __init__(self, rng: np.random.Generator, size_wh: tuple[int, int]) -> None:
        width, height = size_wh
        self.focal_px = 0.8 * max(size_wh)
        self.horizon_row = height * rng.uniform(0.38, 0.48)
        self.haze = _between(rng, (112, 145, 195), (140, 160, 200))
        self._ranges, self._gullies = Noise(rng, 2.6), Noise(rng, 2.7)
        self._cover, self._specks = Noise(rng, 1.1), Noise(rng, 0.3)
        self._tower_km = rng.uniform(1.15, 1.4)

        self._rows, columns = np.indices((height, width), np.float32)
        self._bearing = (columns - width / 2) / self.focal_px
        self.distance_km, self.sky_share = self._trace()
        self.picture = mix(self._ground(rng), self._sky(rng), self.sky_share)
        """Float RGB."""
        self.picture *= 1 - 0.35 * self._bearing[..., None] ** 2  # the lens darkens the edges

    def _altitude_km(self, x: Array, y: Array) -> Array:
        ranges = self._ranges.at(x / 11, y / 11)
        crests = 1 - np.abs(self._gullies.at(x / 3.1, y / 3.1))
        spurs = 1 - np.abs(self._gullies.at(y / 0.9, x / 0.9))
        rugged = smoothstep(-1.2, 1.2, ranges)
        altitude = 0.3 * ranges + (0.05 + 0.2 * rugged) * crests + (0.015 + 0.05 * rugged) * spurs
        # Lower near the tower, which stands on the high ground.
        return np.asarray(altitude * (0.5 + 0.6 * smoothstep(2, 25, y)) + 0.3, np.float32)

    def _trace(self) -> tuple[Array, Array]:
        """How far off the ground is in each pixel, and how much of the pixel is sky."""
        steps = np.geomspace(_NEAREST_KM, _FARTHEST_KM, _STEPS, dtype=np.float32)
        bearing, ahead = np.meshgrid(self._bearing[0], steps)
        drop_km = self._tower_km - self._altitude_km(bearing * ahead, ahead)
        rows = self.horizon_row + (drop_km / ahead - 0.012) * self.focal_px
        skyline = np.minimum.accumulate(rows)  # nearer ground hides what lies lower behind it
        wanted = -self._rows[:, 0]
        distance = np.stack([np.interp(wanted, -column, steps) for column in skyline.T], axis=1)
        return distance.astype(np.float32), np.clip(skyline[-1] - self._rows, 0, 1)

    def _ground(self, rng: np.random.Generator) -> Array:
        y = self.distance_km
        x = self._bearing * y
        altitude = self._altitude_km(x, y)
        sun_dx = float(rng.choice([-0.04, 0.04]))
        slope = (altitude - self._altitude_km(x + sun_dx, y - 0.015)) / 0.04
        light = np.clip(0.92 + 1.0 * slope, 0.4, 1.5)

        # Bushes and boulders stand up, so they are not foreshortened as the ground is.
        upright = y * 0.45 + altitude * 2
        brush = _between(rng, (48, 54, 38), (66, 60, 44))
        soil = _between(rng, (112, 98, 72), (142, 120, 90))
        bare = self._cover.at(x / 2, upright / 1.3) + 0.6 * self._specks.at(x * 2.3, upright * 2.3)
        colour = mix(brush, soil, smoothstep(-0.1, 2.2, bare - 1.2 * (altitude - 0.3)))
        specks = self._specks.at(upright * 1.7, x * 1.7)
        rocky = specks + 0.7 * self._cover.at(y / 3, x / 3)
        colour = mix(colour, np.array([190, 176, 156]), smoothstep(2.2, 3.6, rocky))
        colour *= (light * (1 + 0.16 * specks))[..., None]
        hazy = mix(colour, self.haze, 1 - np.exp(-y / rng.uniform(15, 24)))
        return cv2.GaussianBlur(mix(hazy, self.haze * 1.2, smoothstep(30, 90, y)), (3, 3), 0.5)

    def _sky(self, rng: np.random.Generator) -> Array:
        elevation = np.maximum(self.horizon_row - self._rows, 0) / self.focal_px
        zenith = _between(rng, (78, 122, 190), (98, 152, 240))
        glow = mix(zenith, np.array([200, 228, 252]), np.exp(-elevation / 0.1))
        return mix(glow, self.haze * 1.22, 0.8 * np.exp(-elevation / 0.018))
