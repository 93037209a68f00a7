"""The form of the head, sculpted as softly merged ellipsoids, and ways to find points on it."""

import numpy as np
from numpy.typing import ArrayLike

from ..geometry import FORWARD, Floats, length, scaled, unit, xyz
from ..landmarks import EYE_CENTER, LID_RADIUS


def heading(azimuth: ArrayLike, elevation: ArrayLike) -> Floats:
    """Unit vectors from degrees; azimuth 0 is straight ahead and 90 is the left ear."""
    around, above = np.radians(azimuth), np.radians(elevation)
    return xyz(np.sin(around) * np.cos(above), -np.cos(around) * np.cos(above), np.sin(above))


def skin_toward(directions: Floats, lift: ArrayLike = 0.0) -> Floats:
    """Where rays from the middle of the head leave it, continued by `lift`."""
    rays = unit(directions)
    return _surface_along(np.zeros(3), rays) + scaled(rays, lift)


def skin_at(x: ArrayLike, z: ArrayLike) -> Floats:
    """The points of the face seen at (x, z) from the front."""
    return _surface_along(xyz(x, -35, z), FORWARD)


def _surface_along(start: Floats, direction: Floats) -> Floats:
    points = start + 64 * direction
    for step in 32 / 2.0 ** np.arange(17):
        points = points - scaled(direction, step * np.sign(_distance(points)))
    return points


def _distance(points: Floats) -> Floats:
    """Roughly the distance to the skin; negative inside."""
    half = xyz(np.abs(points[..., 0]), points[..., 1], points[..., 2])

    def ellipsoid(center: ArrayLike, radii: ArrayLike) -> Floats:
        offset = np.subtract(half, center) / np.asarray(radii)
        return (length(offset) - 1) / length(unit(offset + 1e-9) / np.asarray(radii))

    cranium = ellipsoid((0, 3, 22), (81, 89, 90))
    jaw = ellipsoid((0, -19, -31), (71, 64, 61))
    chin = ellipsoid((0, -54, -74), (23, 21, 18))
    cheek = ellipsoid((33, -44, -33), (31, 30, 30))
    muzzle = ellipsoid((0, -58, -53), (32, 25, 25))
    temple = ellipsoid((38, -38, 6), (33, 34, 40))
    head = _merge(_merge(_merge(cranium, temple, 12), jaw, 14), chin, 18)
    head = _merge(_merge(head, cheek, 12), muzzle, 12)

    socket = ellipsoid((30, -94, 1), (26, 17, 19))
    head = -_merge(-head, socket, 16)
    head = _merge(head, length(half - EYE_CENTER) - LID_RADIUS, 5)

    bridge = ellipsoid((0, -80, -19), (6, 9, 16))
    tip = ellipsoid((0, -91, -28), (9.5, 10, 8))
    wing = ellipsoid((8.5, -85.5, -31.5), (6.2, 7, 5.2))
    return _merge(_merge(head, _merge(bridge, tip, 7), 8), wing, 4.5)


def _merge(first: Floats, second: Floats, softness: float) -> Floats:
    overlap = np.maximum(1 - np.abs(first - second) / (1.5 * softness), 0)
    return np.minimum(first, second) - overlap**3 * softness / 4
