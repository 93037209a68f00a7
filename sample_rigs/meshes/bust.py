"""The left ear, the neck and the shirt."""

import numpy as np

from ..geometry import FORWARD, Floats, Part, circle, join, loft, pair, scaled, spline, tube, unit, xyz
from ..landmarks import BUST_BASE

# From top to bottom: height, half width, half depth, and how far back the middle lies.
NECK = [(-40, 34, 34, 12), (-75, 30, 32, 11), (-100, 27, 28, 12), (-118, 29, 29, 13), (-140, 42, 35, 14)]
SHIRT = [(-116, 28, 28, 14), (-124, 44, 36, 14), (-134, 72, 43, 14), (-152, 93, 49, 13), (BUST_BASE, 100, 53, 12)]
NECKLINE_DIP = 11.0


def ear() -> Part:
    """A dish with a rolled rim, whose front edge sinks into the head."""
    size, height = spline(
        [(0.01, -2), (0.35, -1), (0.56, 2.5), (0.68, 2), (0.82, 5), (1, 2), (0.9, -4), (0.4, -12)], 12
    ).T
    angle = circle(18)
    back = size[:, None] * (14 + 2.5 * np.sin(angle)) * np.cos(angle)
    up = size[:, None] * 20 * np.sin(angle)
    backward, facing = unit(xyz(0.78, 0.62, 0)), unit(xyz(0.62, -0.78, 0))
    return loft(
        xyz(82, -3, -14) + scaled(backward, back + 0.12 * up) + scaled(facing, height[:, None]) + xyz(0, 0, up), "Skin"
    )


def earring() -> Part:
    return _bead(xyz(84, -7, -31), 3.2)


def neck() -> Part:
    return loft(_sections(spline(NECK, 10), circle(24)), "Skin")


def shirt() -> Part:
    rings = _shirt_surface(np.linspace(0, 1, 12)[:, None], circle(40))
    base = rings[-1:]
    # The hem is doubled so that smooth shading keeps its edge crisp.
    underside = loft(np.concatenate([base, base * (0.001, 0.001, 1)]), "Shirt")
    buttons = [_bead(_shirt_surface(np.array([[down]]), np.zeros(1))[0, 0], 3.4) for down in (0.62, 0.86)]
    return join(loft(rings, "Shirt"), underside, pair(_collar()), *buttons)


def _collar() -> Part:
    """One rounded flap, from the throat to the nape."""
    around = 0.02 + (np.pi - 0.02) * np.linspace(0, 1, 20)[:, None] ** 1.6
    spread = (0.36 + 0.3 * np.exp(-((around / 0.8) ** 2))) * np.sqrt(1 - (1 - np.minimum(around / 0.4, 1)) ** 2)
    section = circle(10)
    rings = _shirt_surface(spread * (1 - np.cos(section)) / 2, around)
    outward = unit(xyz(np.sin(around), -np.cos(around), 0.9))
    return loft(rings + scaled(outward, 2.2 + 2.2 * np.sin(section)), "Collar")


def _shirt_surface(down: Floats, around: Floats) -> Floats:
    """`down` runs from 0 at the neckline to 1 at the base; `around` is in radians from the front."""
    profile = spline(SHIRT, 100)
    z, width, depth, middle = (np.interp(down, np.linspace(0, 1, len(profile)), column) for column in profile.T)
    dip = NECKLINE_DIP * (1 - down**2) * ((1 + np.cos(around)) / 2) ** 2
    return xyz(width * np.sin(around), middle - (depth + 0.4 * dip) * np.cos(around), z - dip)


def _sections(profile: Floats, around: Floats) -> Floats:
    z, width, depth, middle = profile.T[..., None]
    return xyz(width * np.sin(around), middle - depth * np.cos(around), z)


def _bead(center: Floats, radius: float) -> Part:
    polar = np.linspace(0.02, np.pi - 0.02, 7)
    girth = radius * np.sin(polar)
    return loft(tube(center + xyz(0, 0, radius * np.cos(polar)), girth, girth, FORWARD, sides=10), "Trim")
