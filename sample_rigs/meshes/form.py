"""A head sculpted as softly merged solids, and ways to find points on it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import FORWARD, Floats, length, scaled, unit, xyz


@dataclass(frozen=True)
class Form:
    distance: Callable[[Floats], Floats]
    """Roughly the distance to the skin, negative inside, of (..., 3) points on the left half."""

    def toward(self, directions: Floats, lift: ArrayLike = 0.0) -> Floats:
        """Where rays from the middle of the head leave it, continued by `lift`."""
        rays = unit(directions)
        return self.along(np.zeros(3), rays) + scaled(rays, lift)

    def at(self, x: ArrayLike, z: ArrayLike) -> Floats:
        """The points of the face seen at (x, z) from the front."""
        return self.along(xyz(x, -35, z), FORWARD)

    def along(self, start: Floats, direction: Floats) -> Floats:
        """Where rays that start inside the head leave it."""
        points = start + 128 * direction
        for step in 64 / 2.0 ** np.arange(18):
            half = xyz(np.abs(points[..., 0]), points[..., 1], points[..., 2])
            points = points - scaled(direction, step * np.sign(self.distance(half)))
        return points


def ellipsoid(points: Floats, center: ArrayLike, radii: ArrayLike) -> Floats:
    offset = np.subtract(points, center) / np.asarray(radii)
    return (length(offset) - 1) / length(unit(offset + 1e-9) / np.asarray(radii))


def rod(points: Floats, start: ArrayLike, end: ArrayLike, radii: tuple[float, float]) -> Floats:
    """With round ends, and a radius for each."""
    axis, offset = np.subtract(end, start), np.subtract(points, start)
    along = np.clip(offset @ axis / (axis @ axis), 0, 1)
    return length(offset - scaled(axis, along)) - np.interp(along, (0, 1), radii)


def merge(*solids: Floats, softness: float) -> Floats:
    def blend(first: Floats, second: Floats) -> Floats:
        overlap = np.maximum(1 - np.abs(first - second) / (1.5 * softness), 0)
        return np.minimum(first, second) - overlap**3 * softness / 4

    return reduce(blend, solids)


def carve(solid: Floats, hollow: Floats, softness: float) -> Floats:
    return -merge(-solid, hollow, softness=softness)
