"""Shapes of the jaw, lips, cheeks and nose. Each takes rest positions and returns offsets, both (points, 3).

Sided shapes are made on the left.
"""

import numpy as np

from ..geometry import Floats, blob, length, pitched, scaled, smoothstep, unit, xyz
from ..landmarks import JAW_HINGE, MOUTH_CENTER, MOUTH_HALF_WIDTH, lip_line
from .eyes import off_the_lids, squint

JAW_OPEN_DEGREES = 13.0
CORNER = np.array([MOUTH_HALF_WIDTH, -80.0, -53.5])
MUZZLE_RADIUS = 55.0


def bone_open(points: Floats) -> Floats:
    """The swing of the jawbone, which the lower teeth and the tongue follow in full."""
    return pitched(points - JAW_HINGE, JAW_OPEN_DEGREES) + JAW_HINGE - points + xyz(0, -4, 0)


def bone_left(points: Floats) -> Floats:
    return xyz(0.11 * (JAW_HINGE[1] - points[:, 1]), 0, 0)


def jaw_open(points: Floats) -> Floats:
    return scaled(bone_open(points), _on_jaw(points))


def jaw_left(points: Floats) -> Floats:
    # The lips stay together, so the skin shears gradually instead of parting at the lip line.
    return scaled(bone_left(points), smoothstep(-30, -76, points[:, 2]) * smoothstep(20, -30, points[:, 1]))


def close(points: Floats) -> Floats:
    """Brings both lips to the same share of the jaw's swing, which seals them when the jaw is open."""
    height = _above_lip_line(points)
    near = smoothstep(np.where(height > 0, 26, 42), 2, np.abs(height)) * smoothstep(50, 20, np.abs(points[:, 0]))
    return scaled(bone_open(points), (0.5 - _on_jaw(points)) * near * _in_front(points))


def smile(points: Floats) -> Floats:
    pull = blob(points, CORNER + xyz(5, 0, 2), (52, 70, 50)) * smoothstep(-16, 28, points[:, 0]) * off_the_lids(points)
    dimple = blob(points, CORNER + xyz(2, 0, 0), (11, 20, 13))
    apple = blob(points, (42, -70, -38), (42, 48, 38)) * off_the_lids(points)
    cheek = xyz(1.5 * apple, 1.5 * dimple - 4 * apple, 0) + 0.35 * squint(points)
    return _over_teeth(points, 10.0 * pull, 10.0 * pull) + cheek


def frown(points: Floats) -> Floats:
    pull = blob(points, CORNER + xyz(3, 0, -2), (40, 55, 36)) * smoothstep(-2, 30, points[:, 0])
    return _over_teeth(points, 1.0 * pull, -11.5 * pull) + xyz(0, 2 * pull, 0)


def stretch(points: Floats) -> Floats:
    pull = blob(points, CORNER + xyz(3, 0, -3), (42, 60, 36)) * smoothstep(-6, 18, points[:, 0])
    return _over_teeth(points, 9.0 * pull, -3.5 * pull) + 0.2 * lower_down(points)


def upper_up(points: Floats) -> Floats:
    lift = _upper_lip(points) * _left_half(points)
    return xyz(0, -1 * lift, 6.5 * lift)


def lower_down(points: Floats) -> Floats:
    drop = _lower_lip(points) * _left_half(points)
    return xyz(0, -0.8 * drop, -7.5 * drop)


def press(points: Floats) -> Floats:
    lips = blob(points, MOUTH_CENTER, (50, 30, 22)) * _left_half(points)
    corner = blob(points, CORNER, (22, 30, 20))
    bulge = smoothstep(-83, -92, points[:, 1])
    return xyz(2.5 * corner, 2.8 * lips * bulge + 1.5 * corner, -0.55 * _above_lip_line(points) * lips)


def pucker(points: Floats) -> Floats:
    muzzle, lips = _muzzle(points), blob(points, MOUTH_CENTER, (46, 45, 26))
    corners = smoothstep(0, 25, np.abs(points[:, 0]))
    fuller = (0.4 * _above_lip_line(points) - 2.5 * corners) * lips
    return xyz(-0.55 * points[:, 0] * muzzle, -9 * lips - 5 * corners * muzzle, fuller)


def funnel(points: Floats) -> Floats:
    upper, lower = _upper_lip(points), _lower_lip(points)
    return 0.6 * pucker(points) + xyz(0, -2.5 * (upper + lower), 5 * upper - 7 * lower)


def mouth_left(points: Floats) -> Floats:
    muzzle = _muzzle(points)
    return _over_teeth(points, 11.0 * muzzle, 0.08 * points[:, 0] * muzzle)


def cheek_puff(points: Floats) -> Floats:
    puff = smoothstep(1, 0.1, length((points - (44, -58, -52)) / (46, 56, 44))) ** 0.8 * off_the_lids(points)
    return scaled(unit(points - (16, -38, -48)), 13 * puff * smoothstep(6, 40, points[:, 0]))


def sneer(points: Floats) -> Floats:
    lift = blob(points, (13, -86, -28), (24, 30, 30)) * smoothstep(-6, 8, points[:, 0]) * off_the_lids(points)
    return xyz(1 * lift, -0.5 * lift, 5 * lift) + 0.25 * upper_up(points)


def tongue_out(points: Floats) -> Floats:
    """Moves the tongue itself: over the lower teeth, then drooping."""
    tip = smoothstep(-36, -72, points[:, 1])
    droop = smoothstep(-62, -76, points[:, 1])
    return xyz(0, -10 - 27 * tip, 3.5 * smoothstep(0, 0.4, tip) - 5 * droop)


def make_way_for_tongue(points: Floats) -> Floats:
    upper, lower = _upper_lip(points), _lower_lip(points)
    return xyz(0, 0, 2 * upper - 6 * lower)


def _above_lip_line(points: Floats) -> Floats:
    return points[:, 2] - lip_line(points[:, 0])


def _lip_side(points: Floats) -> Floats:
    """1 over the middle of the mouth, -1 under it and 0 beside it.

    This is the sine of the elliptic angle about the mouth's corners: it jumps across the lip line and nowhere else.
    """
    height = _above_lip_line(points)
    across = points[:, 0]
    cosine = (np.hypot(across + CORNER[0], height) - np.hypot(across - CORNER[0], height)) / (2 * CORNER[0])
    # Deep in the mouth the roof and the floor are one surface, which must not tear.
    throat = smoothstep(-62, -48, points[:, 1]) * smoothstep(12, 0, np.abs(height))
    return np.sign(height) * np.sqrt(np.maximum(1 - cosine**2, 0)) * (1 - throat)


def _on_jaw(points: Floats) -> Floats:
    side = _lip_side(points)
    share = np.where(side > 0, 0.3 * (1 - side) ** 1.3, 0.3 + 0.7 * np.sin(-side * np.pi / 2))
    return share * smoothstep(30, -45, points[:, 1]) * smoothstep(-15, -48, points[:, 2])


def _upper_lip(points: Floats) -> Floats:
    return np.maximum(_lip_side(points), 0) * blob(points, MOUTH_CENTER + xyz(0, 0, 2), (70, 60, 30))


def _lower_lip(points: Floats) -> Floats:
    return np.maximum(-_lip_side(points), 0) * blob(points, MOUTH_CENTER - xyz(0, 0, 2), (70, 60, 38))


def _muzzle(points: Floats) -> Floats:
    return blob(points, MOUTH_CENTER, (85, 80, 48)) * smoothstep(-24, -48, points[:, 2])


def _in_front(points: Floats) -> Floats:
    return smoothstep(-45, -68, points[:, 1])


def _left_half(points: Floats) -> Floats:
    """With its mirror image this adds up to 1, so a left and a right shape join without a seam."""
    return smoothstep(-15, 15, points[:, 0])


def _over_teeth(points: Floats, sideways: Floats, rise: Floats) -> Floats:
    """Slide skin around the curve of the teeth instead of off it."""
    x = points[:, 0]
    return xyz(sideways, ((x + sideways) ** 2 - x**2) / (2 * MUZZLE_RADIUS), rise)
