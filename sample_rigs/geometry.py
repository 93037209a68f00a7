"""Small tools for making surfaces, on numpy alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.integer[Any]]

MIRROR = np.array([-1.0, 1.0, 1.0])
FORWARD = np.array([0.0, -1.0, 0.0])
UP = np.array([0.0, 0.0, 1.0])


@dataclass(frozen=True)
class Part:
    """One connected piece of a mesh."""

    points: Floats  # (points, 3), millimeters about a point inside the head at eye level: Z up, facing -Y, left at +X
    quads: Indices  # (quads, 4)
    materials: Sequence[str]  # one for each quad

    def mirrored(self) -> "Part":
        return replace(self, points=self.points * MIRROR, quads=self.quads[:, ::-1])

    def triangles(self) -> Indices:
        """(2 * quads, 3). Each quad is cut from its innermost corner, so that the two halves of a head mirror."""
        x, y, z = self.points[self.quads].transpose(2, 0, 1)
        first = (np.abs(x) + 0.01 * y + 0.1 * z).argmin(axis=1)
        turned = np.take_along_axis(self.quads, (first[:, None] + np.arange(4)) % 4, axis=1)
        return turned[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def join(*parts: Part) -> Part:
    starts = np.cumsum([0, *(len(part.points) for part in parts[:-1])])
    return Part(
        np.concatenate([part.points for part in parts]),
        np.concatenate([part.quads + start for part, start in zip(parts, starts, strict=True)]),
        [material for part in parts for material in part.materials],
    )


def pair(left: Part) -> Part:
    return join(left, left.mirrored())


def bridge(loops: Indices) -> Indices:
    """Quads between consecutive closed loops of indices, (loops, points)."""
    following = np.roll(loops, -1, axis=1)
    return np.stack([loops[:-1], following[:-1], following[1:], loops[1:]], axis=-1).reshape(-1, 4)


def loft(rings: Floats, material: str | Sequence[str]) -> Part:
    """A skin over closed rings, (rings, points, 3), with one material in all or one for each band."""
    count, around, _ = rings.shape
    bands = [material] * (count - 1) if isinstance(material, str) else material
    points = rings.reshape(-1, 3)
    quads = bridge(np.arange(len(points)).reshape(count, around))
    return Part(points, quads, [band for band in bands for _ in range(around)])


def tube(path: Floats, width: ArrayLike, depth: ArrayLike, facing: ArrayLike, sides: int = 8) -> Floats:
    """Elliptical rings along a path. `depth` is the radius toward `facing`, and `width` the one across it."""
    tangent = unit(np.gradient(path, axis=0))
    across = unit(np.cross(tangent, np.asarray(facing)))
    outward = np.cross(across, tangent)
    angle = circle(sides)[:, None]
    return (
        path[:, None] + scaled(across, width)[:, None] * np.cos(angle) + scaled(outward, depth)[:, None] * np.sin(angle)
    )


def spline(controls: ArrayLike, count: int) -> Floats:
    """`count` rows along a Catmull-Rom curve through the rows of `controls`."""
    knots = np.asarray(controls, dtype=float)
    slopes = np.gradient(knots, axis=0)
    along = np.linspace(0, len(knots) - 1, count)
    start = np.minimum(along.astype(int), len(knots) - 2)
    t = (along - start)[:, None]
    ease = smoothstep(0, 1, t)
    bend = t * (1 - t) * ((1 - t) * slopes[start] - t * slopes[start + 1])
    return (1 - ease) * knots[start] + ease * knots[start + 1] + bend


def circle(count: int) -> Floats:
    return np.linspace(0, 2 * np.pi, count, endpoint=False)


def xyz(x: ArrayLike, y: ArrayLike, z: ArrayLike) -> Floats:
    return np.stack(np.broadcast_arrays(x, y, z), axis=-1).astype(float)


def heading(azimuth: ArrayLike, elevation: ArrayLike) -> Floats:
    """Unit vectors from degrees; azimuth 0 is straight ahead and 90 is the left ear."""
    around, above = np.radians(azimuth), np.radians(elevation)
    return xyz(np.sin(around) * np.cos(above), -np.cos(around) * np.cos(above), np.sin(above))


def length(vectors: Floats) -> Floats:
    return np.linalg.norm(vectors, axis=-1)


def unit(vectors: Floats) -> Floats:
    return vectors / length(vectors)[..., None]


def scaled(vectors: ArrayLike, factors: ArrayLike) -> Floats:
    return np.asarray(vectors) * np.asarray(factors)[..., None]


def smoothstep(start: ArrayLike, end: ArrayLike, value: ArrayLike) -> Floats:
    """0 at `start`, easing to 1 at `end`, which may be the smaller of the two."""
    t = np.clip(np.subtract(value, start) / np.subtract(end, start), 0, 1)
    return t * t * (3 - 2 * t)


def pitched(points: Floats, degrees: float) -> Floats:
    """Points turned about X; a positive angle tips the front down."""
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    return points @ np.array([[1, 0, 0], [0, cos, sin], [0, -sin, cos]])
