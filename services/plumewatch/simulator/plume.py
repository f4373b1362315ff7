"""A column of smoke that rises from one point, leans with the wind and billows."""

import numpy as np

from plumewatch.simulator.landscape import Landscape
from plumewatch.simulator.noise import Noise, mix, smoothstep
from plumewatch.vision.arrays import Array, Box, Image

_VISIBLE_OPACITY = 0.1
_GROWTH_S = 600.0


class Plume:
    def __init__(self, rng: np.random.Generator, landscape: Landscape) -> None:
        self._distance_km = landscape.distance_km
        height, width = self._distance_km.shape
        column = int(width * rng.uniform(0.25, 0.75))
        ground_km = self._distance_km[: int(height * 0.85), column]
        row = int(np.abs(ground_km - rng.uniform(6, 10)).argmin())
        self.origin_xy = column, row
        self._full_reach_px = landscape.focal_px * rng.uniform(0.2, 0.27)
        self._lean = rng.uniform(0.7, 1.3) * float(rng.choice([-1, 1]))
        self._billows, self._eddies = Noise(rng, 2.2), Noise(rng, 1.9)
        self._fresh = np.array([218, 214, 212]) * rng.uniform(0.9, 1.0)
        self._aged = 0.55 * np.array([182, 176, 172]) + 0.45 * landscape.haze

    def draw(self, picture: Image, age_s: float) -> None:
        window, opacity, colour = self._smoke(age_s)
        picture[window] = mix(picture[window], colour, opacity).clip(0, 255)

    def box(self, age_s: float) -> Box | None:
        (rows, columns), opacity, _ = self._smoke(age_s)
        y, x = np.nonzero(opacity > _VISIBLE_OPACITY)
        if not len(y):
            return None
        x, y = x + columns.start, y + rows.start
        return float(x.min()), float(y.min()), float(x.max() + 1), float(y.max() + 1)

    def _smoke(self, age_s: float) -> tuple[tuple[slice, slice], Array, Array]:
        """The part of the picture that smoke can have reached, and its opacity and colour there."""
        reach = (age_s / (age_s + _GROWTH_S)) ** 0.55 + 0.01  # as a share of the full reach
        window = self._window(1.4 * reach * self._full_reach_px)
        rows, columns = np.mgrid[window].astype(np.float32)
        x = (columns - self.origin_xy[0]) / self._full_reach_px
        y = (self.origin_xy[1] - rows) / self._full_reach_px
        radius, angle = np.hypot(x, y + 0.02), np.arctan2(x, y + 0.02)

        # In these coordinates billows stay round, and swell as they move away from the fire.
        along, across = 7.5 * radius**0.45, 3.4 * radius**0.45 * angle
        rise = -0.035 * age_s
        billows = self._billows.at(along, across, (rise, 0.002 * age_s))
        sunward = self._billows.at(along, across, (rise + 0.07, 0.002 * age_s - 0.05))
        eddies = self._eddies.at(2.5 * along, 2.5 * across, (3.1 * rise, -0.02 * age_s))
        gusts = self._billows.at(along / 4, np.zeros_like(along), (rise / 5, 3))

        axis = self._lean * (0.6 + 0.2 * smoothstep(0, 0.6, radius)) + 0.13 * gusts
        half_width = 0.38 + 0.012 / (radius + 0.015)
        outward = np.sqrt(((angle - axis) / half_width) ** 2 + (radius / reach) ** 5)
        density = 1 - outward + 0.25 * billows + 0.09 * eddies
        thickness = smoothstep(-0.3, 0.8, density) * 2.6 / (1 + 2.2 * radius)
        thickness *= smoothstep(-0.012, 0.012, y + 0.002 * eddies) * smoothstep(
            1.38, 1, radius / reach
        )
        opacity = 1 - np.exp(-thickness * age_s / (age_s + 10))
        column, row = self.origin_xy
        opacity *= self._distance_km[window] > 0.8 * self._distance_km[row, column]

        light = 1 + 0.09 * np.tanh(1.3 * (billows - sunward)) + 0.012 * eddies
        colour = mix(self._fresh, self._aged, smoothstep(0, 0.55, radius)) * light[..., None]
        return window, opacity, colour

    def _window(self, reach_px: float) -> tuple[slice, slice]:
        (column, row), (height, width) = self.origin_xy, self._distance_km.shape
        upwind, downwind = int(0.7 * reach_px) + 4, int(reach_px) + 4
        left, right = (upwind, downwind) if self._lean > 0 else (downwind, upwind)
        return (
            slice(max(row - downwind, 0), min(row + int(0.02 * self._full_reach_px) + 2, height)),
            slice(max(column - left, 0), min(column + right, width)),
        )
