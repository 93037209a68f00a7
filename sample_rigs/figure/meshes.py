"""The body at rest: the top, and the left sleeve, hand, trouser leg and shoe."""

import numpy as np

from ..cartoon.assembly import SHIRT
from ..geometry import FORWARD, UP, Floats, Part, circle, join, loft, pair, scaled, spline, tube, unit, xyz
from ..meshes.bust import bead, sections
from .skeleton import ANKLE, FINGERS, FLOOR, SHOULDER, WRIST

# Below the bust's shirt: height, half width, half depth, and how far back the middle lies.
TORSO = [
    (-192, 100, 56, 11),
    (-222, 97, 66, 6),
    (-258, 93, 72, 2),
    (-300, 85, 64, 6),
    (-350, 77, 55, 10),
    (-390, 77, 55, 11),
    (-425, 80, 56, 12),
]
BELT = [(-398, 74, 52, 12), (-399, 84, 62, 12), (-403, 86, 64, 12), (-424, 92, 67, 12), (-428, 91, 66, 12)]
# Distance from the shoulder joint, and radius.
SLEEVE = [(20, 38), (55, 35), (100, 31), (150, 28), (195, 27), (240, 28), (290, 26), (335, 22), (350, 18)]
CUFF = [(336, 18), (337, 24), (340, 25), (358, 23), (361, 22), (362, 12)]
# Distance from the wrist, half width and half thickness.
PALM = [(-25, 16, 14), (0, 17, 13), (18, 25, 14), (40, 30, 13), (60, 31, 11), (70, 27, 8), (73, 0.1, 0.1)]
# Height, half width, half depth, how far back the middle lies, and how far out.
TROUSERS = [
    (-415, 60, 61, 12, 24),
    (-455, 68, 69, 15, 35),
    (-505, 68, 74, 18, 48),
    (-555, 62, 68, 16, 56),
    (-610, 56, 60, 12, 59),
    (-700, 48, 51, 10, 58),
    (-770, 41, 43, 10, 57),
    (-812, 39, 41, 10, 57),
    (-855, 38, 41, 13, 57),
    (-930, 37, 40, 16, 57),
    (-1000, 32, 34, 14, 57),
    (-1050, 29, 30, 12, 57),
]
TURN_UP = [(-1036, 26), (-1037, 33), (-1040, 34), (-1060, 33), (-1063, 32), (-1064, 15)]
SHIN = [(-1045, 22), (-1075, 20), (-1100, 20), (-1120, 21), (-1140, 20)]
# Height above the floor, half width, half length, and how far back the middle lies.
SOLE = [(0, 0.1, 0.1, -38), (0, 34, 84, -38), (0, 37, 87, -38), (4, 39, 89, -38), (13, 38, 88, -38), (14, 34, 84, -38)]
UPPER = [(12, 36, 86, -38), (27, 35, 83, -36), (41, 30, 68, -22), (53, 26, 44, -1), (68, 24, 29, 10), (70, 17, 19, 12)]


def top() -> Part:
    around = circle(40)
    torso = sections(spline(TORSO, 19), around)
    rings = np.concatenate([SHIRT.surface(np.linspace(0, 1, 12)[:, None], around), torso])
    buttons = [bead(center, 4) for center in rings[[9, 14, 18, 22, 25], 0]]
    belt = loft(sections(np.array(BELT, dtype=float), around), "Trim")
    return join(loft(rings, "Shirt"), pair(SHIRT.collar()), belt, *buttons)


def sleeve() -> Part:
    """It starts as a ball around the shoulder joint, so that it keeps its volume however the arm turns."""
    polar = np.linspace(0.01, np.pi / 2, 7)
    ball = 38.5 * np.stack([-np.cos(polar), np.sin(polar)], axis=-1)
    arm = _along_x(SHOULDER, np.concatenate([ball, spline(SLEEVE, 33)]))
    return join(loft(arm, "Shirt"), loft(_along_x(SHOULDER, np.array(CUFF)), "Collar"))


def palm() -> Part:
    return loft(_along_x(WRIST, spline(PALM, 16)), "Skin")


def finger(name: str) -> Part:
    root, tip = FINGERS[name][[0, -1]]
    thick, thin = {"Thumb": (13.0, 7.5), "Little": (7.8, 6.0)}.get(name, (8.8, 6.6))
    reach, arc = np.linalg.norm(tip - root) - thin, np.linspace(0.3, np.pi / 2 - 0.01, 4)
    along = np.concatenate([-thick * np.sin(arc[::-1]), np.linspace(0, reach, 12), reach + thin * np.sin(arc)])
    radius = np.concatenate([thick * np.cos(arc[::-1]), np.linspace(thick, thin, 12), thin * np.cos(arc)])
    return loft(tube(root + scaled(unit(tip - root), along), radius, radius, UP, sides=10), "Skin")


def trouser_leg() -> Part:
    """Above the crotch it is flattened against the other leg, which leaves a seam down the middle."""
    profile = spline(TROUSERS, 45)
    rings = sections(profile[:, :4], circle(28)) + xyz(profile[:, 4:], 0, 0)
    rings[..., 0] = np.maximum(rings[..., 0], 0)
    return join(loft(rings, "Trousers"), loft(_around_shin(TURN_UP), "Turn-up"), loft(_around_shin(SHIN), "Skin"))


def shoe() -> Part:
    def shell(profile: Floats, material: str) -> Part:
        around = circle(32)
        rings = sections(profile, around)
        rings[..., 0] *= 1 + 0.2 * np.cos(around)  # Wider at the toes than at the heel.
        return loft(rings + xyz(ANKLE[0], 0, FLOOR), material)

    return join(shell(np.array(SOLE), "Collar"), shell(spline(UPPER, 14), "Trim"))


def _along_x(start: Floats, profile: Floats) -> Floats:
    return tube(start + xyz(profile[:, 0], 0, 0), profile[:, 1], profile[:, -1], UP, sides=20)


def _around_shin(profile: list[tuple[int, int]]) -> Floats:
    z, radius = np.transpose(profile)
    return tube(xyz(ANKLE[0], ANKLE[1], z), radius, radius, FORWARD, sides=20)
