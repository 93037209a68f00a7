"""The left eyeball, and the highlight, lashes and brow that go with it."""

from dataclasses import replace

import numpy as np

from ..geometry import FORWARD, Floats, Part, circle, join, loft, scaled, smoothstep, spline, tube, unit, xyz
from ..landmarks import EYE_CENTER, EYE_RADIUS, lid_margin
from .skull import heading, skin_at

# Degrees from the line of sight at which each band ends.
EYEBALL_BANDS = {
    "Pupil": (8, 17),
    "Iris Light": (21.5,),
    "Iris": (27,),
    "Iris Rim": (29.5,),
    "Sclera": (37, 47, 59, 73, 95, 135),
}


def eyeball() -> Part:
    materials = [material for material, ends in EYEBALL_BANDS.items() for _ in ends]
    ends = [end for ends in EYEBALL_BANDS.values() for end in ends]
    return loft(EYE_CENTER + EYE_RADIUS * _cap(FORWARD, [0.01, *ends], 32), materials)


def highlights() -> Part:
    """Catchlights that show under any lighting. They sit on the same side of both eyes, as a reflection would."""
    spots = [_cap(heading(-12, 12), [0.01, 3, 5.6], 14), _cap(heading(13, -12), [0.01, 2.3], 10)]
    centers = [EYE_CENTER, EYE_CENTER * (-1, 1, 1)]
    return join(*(loft(center + (EYE_RADIUS + 0.08) * spot, "Highlight") for center in centers for spot in spots))


def lashes() -> Part:
    along = np.linspace(0, 1, 28)
    lid = lid_margin(np.pi * (1.0 - 1.04 * along))
    weight = (0.7 + 1.4 * smoothstep(0, 0.7, along)) * smoothstep(-0.02, 0.06, along) * smoothstep(1.02, 0.9, along)
    liner = tube(lid + xyz(0, -0.8, 0), weight, weight * 1.1, unit(lid - EYE_CENTER))
    return join(_rooted(liner, lid), _flick(0.16, (7.5, -3, 3.5)), _flick(0.45, (6, -5, 4)), _flick(0.72, (4, -6, 4)))


def brow() -> Part:
    x, z, width = spline([(15, 29.5, 3.3), (25, 33, 3.9), (37, 34.5, 3.5), (49, 32, 2.6), (59, 25, 0.6)], 24).T
    rounding = np.array([0.02, 0.8, *[1] * (len(x) - 3), 0.02])
    x[0], z[0] = x[1] - 0.9, z[1] - 0.3
    path = skin_at(x, z)
    return loft(tube(path, width * rounding, 0.6 * width * rounding, unit(path)), "Brows")


def _flick(angle: float, reach: tuple[float, float, float]) -> Part:
    root = lid_margin(np.full(6, angle))
    along = np.linspace(0, 1, len(root))
    path = root + xyz(reach[0] * along, reach[1] * along, reach[2] * along**2)
    radius = 1.5 * (1.01 - along)
    return _rooted(tube(path, radius, radius, FORWARD, sides=6), root)


def _rooted(rings: Floats, roots: Floats) -> Part:
    """Lashes ride on the edge of the lid without being stretched by it."""
    return replace(loft(rings, "Lashes"), anchors=np.repeat(roots, rings.shape[1], axis=0))


def _cap(axis: Floats, degrees: list[float], sides: int) -> Floats:
    """Rings on the unit sphere at the given angles from `axis`."""
    across = unit(np.cross(axis, (0, 0, 1)))
    around = scaled(across, np.cos(circle(sides))) + scaled(np.cross(axis, across), np.sin(circle(sides)))
    angle = np.radians(degrees)[:, None, None]
    return axis * np.cos(angle) + around * np.sin(angle)
