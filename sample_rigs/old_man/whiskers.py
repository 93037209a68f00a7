"""The left brow and half of the mustache, each a row of tufts."""

import numpy as np

from ..geometry import FORWARD, Part, join, loft, spline, tube, xyz
from .face import FORM

# Each tuft's root, middle and tip as seen from the front, and its half width.
Tuft = tuple[tuple[float, float], tuple[float, float], tuple[float, float], float]
BROW: list[Tuft] = [
    ((12, 18), (15, 24), (22, 30), 3.2),
    ((14, 19), (23, 24), (33, 30), 3.8),
    ((20, 20), (32, 24), (44, 27), 4),
    ((27, 21), (41, 22), (54, 21), 3.8),
    ((35, 21), (47, 18), (56, 11), 3.2),
]
MUSTACHE: list[Tuft] = [
    ((1, -50), (3.5, -58), (7, -66.5), 4.2),
    ((2, -50), (9, -58), (17, -66), 5),
    ((4, -50), (15, -58), (27, -64.5), 5.2),
    ((6, -50), (21, -58), (35, -61), 5),
    ((9, -50), (26, -56), (40, -54), 3.8),
]


def tufts(row: list[Tuft]) -> Part:
    return join(*(_tuft(*tuft) for tuft in row))


def _tuft(root: tuple[float, float], middle: tuple[float, float], tip: tuple[float, float], width: float) -> Part:
    x, z = spline([root, middle, tip], 9).T
    girth = width * np.array([0.02, 0.7, 0.93, 1, 0.97, 0.85, 0.66, 0.4, 0.02])
    path = FORM.at(x, z) + xyz(0, -np.linspace(0, 3, len(x)), 0)
    return loft(tube(path, girth, 0.75 * girth, FORWARD), "Whiskers")
