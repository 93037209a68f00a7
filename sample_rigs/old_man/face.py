"""The form of his head and neck, and their skin."""

import numpy as np

from ..geometry import Floats, Part, length, smoothstep, spline, unit, xyz
from ..meshes.eyes import Eyeball, lid_rings, pinch
from ..meshes.form import Form, carve, ellipsoid, merge, rod
from ..meshes.mouth import Mouth
from ..meshes.skin import Opening, skin

EYE = Eyeball(
    xyz(31.5, -69, 0),
    12.0,
    {"Pupil": (6, 13), "Iris Light": (19,), "Iris": (26.5,), "Iris Rim": (30,), "Sclera": (38, 48, 60, 74, 95, 135)},
)
LID_RADIUS = EYE.radius + 2.0

# Grid lines in degrees, closest on the nose.
AZIMUTHS = spline(np.c_[[0, 6, 12, 22, 37, 60, 108, 180]], 34)[:, 0]
ELEVATIONS = spline(np.c_[[-57, -46, -36, -27, -20, -12, -2, 9, 19, 27, 35, 54, 89.9]], 61)[:, 0]
# The rows under the jaw, from the bottom: how far down their rays start, and their elevation.
NECK_ROWS = spline([(135, -30), (95, -42), (50, -53), (9, -57)], 8)


def _skull(points: Floats) -> Floats:
    cranium = ellipsoid(points, (0, 6, 24), (76, 94, 79))
    forehead = ellipsoid(points, (0, -38, 34), (60, 52, 52))
    midface = ellipsoid(points, (0, -18, -42), (67, 64, 64))
    head = merge(cranium, forehead, midface, softness=14)
    jaw = rod(points, (42, -6, -72), (12, -66, -96), (16, 15))
    under_jaw = ellipsoid(points, (0, -34, -86), (46, 48, 31))
    cheekbone = ellipsoid(points, (47, -44, -19), (18, 28, 15))
    head = merge(head, jaw, under_jaw, cheekbone, softness=14)
    head = merge(head, rod(points, (0, 20, -50), (0, 14, -190), (50, 52)), softness=18)
    head = merge(head, rod(points, (9, -82, 19), (42, -66, 19), (8, 8)), softness=10)
    return carve(head, ellipsoid(points, (32, -90, 1), (22, 17, 12)), softness=10)


def _nose(points: Floats) -> Floats:
    bridge = rod(points, (0, -81, 3), (0, -101, -29), (6, 8))
    flank = ellipsoid(points, (0, -81, -27), (18, 16, 23))
    tip = ellipsoid(points, (0, -103, -35), (11.5, 11.5, 10.5))
    column = rod(points, (0, -104, -41), (0, -92, -45), (4, 4))
    wing = ellipsoid(points, (12, -92, -39), (8.5, 11, 8))
    nose = merge(merge(bridge, flank, tip, column, softness=8), wing, softness=5)
    return carve(nose, ellipsoid(points, (9, -98, -48.5), (4, 5.5, 4)), softness=3)


def _distance(points: Floats) -> Floats:
    muzzle = ellipsoid(points, (0, -63, -66), (39, 33, 36))
    chin = ellipsoid(points, (0, -77, -100), (22, 17, 15))
    apple = ellipsoid(points, (36, -62, -34), (24, 23, 22))
    jowl = ellipsoid(points, (35, -48, -62), (25, 31, 35))
    head = merge(merge(_skull(points), apple, jowl, softness=11), muzzle, chin, softness=7)
    bag = ellipsoid(points, (32, -71, -9), (14, 9.5, 7))
    head = merge(head, length(points - EYE.center) - LID_RADIUS, bag, softness=4)
    return merge(head, _nose(points), softness=6) + _furrows(points)


def _furrows(points: Floats) -> Floats:
    """How deep the lines of age are: across the forehead, and from the nose past the mouth."""
    x, y, z = np.moveaxis(points, -1, 0)
    height = np.degrees(np.arctan2(z, np.hypot(x, y)))
    lines = np.cos(np.pi * (height - 23) / 7.5) ** 2 * smoothstep(18, 21, height) * smoothstep(36, 32, height)
    fold = np.exp(-(((x - 37 + 0.011 * (z + 78) ** 2) / 3.5) ** 2)) * smoothstep(-34, -44, z) * smoothstep(-90, -66, z)
    return (0.7 * lines * smoothstep(55, 25, x) + 1.3 * fold) * smoothstep(-30, -50, y)


FORM = Form(_distance)
MOUTH = Mouth(FORM, xyz(0, -97, -70), 26, smile=3.4, lip_heights=(5, 7.5), lip_fullness=(2.6, 3.6), groove=0.6)


def face() -> Part:
    eye, mouth = Opening((9, 39), (-9, 10), _eye_loops), Opening((-22, 22), (-43, -31), MOUTH.loops)
    drops, elevations = np.concatenate([NECK_ROWS, np.c_[0 * ELEVATIONS, ELEVATIONS]]).T
    return skin(FORM, AZIMUTHS, elevations, eye, mouth, drops)


def _eye_loops(angle: Floats) -> tuple[Floats, list[str]]:
    """The angle runs from the outer corner over the upper lid."""
    across, rise = np.cos(angle), np.sin(angle)
    height = np.where(rise > 0, 5.5 - 0.8 * across, 4.2 + 0.4 * across)
    x, z = -0.3 + 12.4 * across, -1 + height * rise * (0.72 + 0.28 * np.abs(rise))
    # The corners leave the eyeball, for the nose and the temple.
    margin = EYE.center + xyz(x, -np.sqrt(LID_RADIUS**2 - (0.82 + 0.08 * across) * x**2 - z**2), z)
    lids = lid_rings(FORM, margin, 3.0 + 2.5 * smoothstep(0, 0.9, np.sin(angle)))
    # The last two rings turn in, and end inside the eyeball.
    inward = unit(EYE.center - margin) * (0.3, 1, 0.2) + pinch(angle, 0.4)
    rings = np.array([*lids, margin, margin + inward, margin + 3 * inward + xyz(0, 4, 0)])
    return rings, ["Skin"] * len(lids) + ["Lid Rim", "Lid Rim"]
