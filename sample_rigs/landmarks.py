"""The measurements that the meshes and the shapes share.

Everything is modeled in millimeters about a point inside the head at eye level: Z up, facing -Y, left at +X.
Paired features are described on the left.
"""

import numpy as np

from .geometry import Floats, xyz

BUST_BASE = -182.0

EYE_CENTER = np.array([35.0, -51.0, 0.0])
EYE_RADIUS = 27.0
# A shape key moves a lid along a chord, not an arc, so the lids stand clear of the eyeball.
LID_RADIUS = EYE_RADIUS + 2.8

MOUTH_CENTER = np.array([0.0, -88.0, -57.0])
MOUTH_HALF_WIDTH = 23.0
JAW_HINGE = np.array([0.0, 15.0, -22.0])


def lid_margin(angle: Floats) -> Floats:
    """The edge of the left eye's opening. The angle runs from the outer corner over the upper lid."""
    across, rise = np.cos(angle), np.sin(angle)
    height = np.where(rise > 0, 16.5 - 2.0 * across, 11.5 + 1.0 * across)
    x = 1.0 + 20.0 * across
    z = -2.5 + 2.0 * across + height * rise * (0.72 + 0.28 * np.abs(rise))
    return EYE_CENTER + xyz(x, -np.sqrt(LID_RADIUS**2 - x**2 - z**2), z)


def lip_line(x: Floats) -> Floats:
    """The height at which the lips meet. It curves up so that the resting face looks friendly."""
    return MOUTH_CENTER[2] + 3.6 * np.minimum(np.abs(x) / MOUTH_HALF_WIDTH, 1.2) ** 2


def to_meters(points: Floats) -> Floats:
    """Modeling space to the scene's: meters, with the bust standing on the ground."""
    return (points - xyz(0, 0, BUST_BASE)) / 1000
