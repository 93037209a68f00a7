"""A high bun with a side-swept fringe."""

import numpy as np

from ..geometry import (
    Floats,
    Part,
    circle,
    heading,
    join,
    length,
    loft,
    pair,
    pitched,
    scaled,
    smoothstep,
    spline,
    tube,
    unit,
    xyz,
)
from .face import FORM

BUN_ELEVATION = 114.0  # degrees from straight ahead, over the crown

# From the forehead to the nape: azimuth and elevation.
HAIRLINE = [(0, 46), (28, 45), (52, 34), (68, 15), (80, 6), (96, 7), (112, -12), (140, -32), (180, -38)]

# From root to tip: azimuth, elevation, height above the skin, half width.
FRINGE = [
    [(27, 52, 3, 3), (10, 50, 11, 14), (-17, 42, 10, 16), (-45, 30, 8, 12), (-67, 14, 5, 6), (-76, 0, 2, 0.2)],
    [(29, 54, 4, 3), (8, 60, 16, 14), (-30, 53, 17, 17), (-58, 37, 14, 15), (-78, 20, 10, 10), (-94, 9, 4, 0.2)],
    [(33, 57, 4, 3), (15, 72, 15, 14), (-50, 68, 17, 17), (-78, 48, 15, 16), (-96, 30, 11, 11), (-112, 18, 4, 0.2)],
    [(28, 49, 4, 4), (18, 45, 8, 8), (5, 40, 7, 8), (-10, 34, 5, 5), (-26, 31, 2, 0.2)],
    [(22, 50, 4, 5), (36, 44, 10, 12), (53, 34, 9, 12), (67, 18, 6, 8), (76, 0, 2, 0.2)],
    [(26, 55, 4, 3), (48, 55, 14, 13), (68, 41, 14, 15), (83, 24, 10, 11), (97, 10, 4, 0.2)],
]
SIDE_WISP = [(70, 20, 1, 3), (73, 7, 4, 7), (75, -5, 3, 6), (73, -15, 2, 3.6), (67, -23, 1, 0.2)]


def hair() -> Part:
    return join(_scalp(), _bun(), _band(), pair(_lock(SIDE_WISP)), *(_lock(lock) for lock in FRINGE))


def _scalp() -> Part:
    """Strands combed from the hairline to the bun."""
    left = heading(*spline(HAIRLINE, 41).T)
    roots = np.concatenate([left[:-1], left[:0:-1] * (-1, 1, 1)])
    along = np.array([0, 0.01, 0.04, 0.1, 0.18, 0.28, 0.4, 0.52, 0.64, 0.76, 0.86, 0.94])[:, None]
    directions = scaled(roots, 1 - along) + scaled(heading(0, BUN_ELEVATION), along)
    ridges = np.abs(np.sin(10 * circle(len(roots))))
    return loft(FORM.toward(directions, -1 + (8.5 + 3 * ridges) * np.sqrt(smoothstep(0, 0.2, along))), "Hair")


def _lock(controls: list[tuple[int, int, int, float]]) -> Part:
    knots = np.array(controls)
    samples = spline(np.column_stack([heading(knots[:, 0], knots[:, 1]), knots[:, 2:]]), 18)
    directions, lift, width = samples[:, :3], samples[:, 3], samples[:, 4]
    path = FORM.toward(directions, lift)
    rings = tube(path, width, 0.45 * width, directions, sides=8)
    # Bend the flat sections so that their edges follow the head.
    height = length(rings) - length(path)[:, None]
    return loft(FORM.toward(rings, lift[:, None] + height - 0.012 * length(rings - path[:, None]) ** 2), "Hair")


def _bun() -> Part:
    around, polar = circle(48), np.linspace(0.02, 2.7, 13)[:, None]
    coil = 1 + 0.11 * np.abs(np.sin(4 * around)) * np.sin(polar) ** 0.5
    twisted = around + 0.7 * polar
    radius = 39 * coil * np.sin(polar)
    return loft(
        _on_crown(xyz(radius * np.cos(twisted), radius * np.sin(twisted), 37 + 28 * coil * np.cos(polar))), "Hair"
    )


def _band() -> Part:
    around, section = circle(24), np.linspace(0, 2 * np.pi, 9)[:, None]
    radius = 28 + 6 * np.cos(section)
    return loft(_on_crown(xyz(radius * np.cos(around), radius * np.sin(around), 12 + 6 * np.sin(section))), "Trim")


def _on_crown(points: Floats) -> Floats:
    return pitched(points, 90 - BUN_ELEVATION) + FORM.toward(unit(heading(0, BUN_ELEVATION)))
