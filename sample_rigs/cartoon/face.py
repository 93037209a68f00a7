"""The form of her head, its skin, and the lashes and brows on it."""

import numpy as np

from ..geometry import FORWARD, Floats, Part, join, length, loft, smoothstep, spline, tube, unit, xyz
from ..meshes.eyes import Eyeball, lid_rings, pinch
from ..meshes.form import Form, carve, ellipsoid, merge
from ..meshes.mouth import Mouth
from ..meshes.skin import Opening, skin

EYE = Eyeball(
    xyz(35, -51, 0),
    27.0,
    {"Pupil": (8, 17), "Iris Light": (21.5,), "Iris": (27,), "Iris Rim": (29.5,), "Sclera": (37, 47, 59, 73, 95, 135)},
)
# A shape key moves a lid along a chord, not an arc, so the lids stand clear of the eyeball.
LID_RADIUS = EYE.radius + 2.8

# Grid lines in degrees, close together on the face and far apart under the hair.
AZIMUTHS = spline(np.c_[[0, 9, 20, 35, 54, 80, 122, 180]], 39)[:, 0]
ELEVATIONS = spline(np.c_[[-89.9, -62, -48, -36, -26, -18, -9, 3, 16, 30, 50, 89.9]], 66)[:, 0]


def _distance(points: Floats) -> Floats:
    cranium = ellipsoid(points, (0, 3, 22), (81, 89, 90))
    temple = ellipsoid(points, (38, -38, 6), (33, 34, 40))
    jaw = ellipsoid(points, (0, -19, -31), (71, 64, 61))
    chin = ellipsoid(points, (0, -54, -74), (23, 21, 18))
    cheek = ellipsoid(points, (33, -44, -33), (31, 30, 30))
    muzzle = ellipsoid(points, (0, -58, -53), (32, 25, 25))
    head = merge(merge(merge(cranium, temple, softness=12), jaw, softness=14), chin, softness=18)
    head = merge(head, cheek, muzzle, softness=12)

    head = carve(head, ellipsoid(points, (30, -94, 1), (26, 17, 19)), softness=16)
    head = merge(head, length(points - EYE.center) - LID_RADIUS, softness=5)

    bridge = ellipsoid(points, (0, -80, -19), (6, 9, 16))
    tip = ellipsoid(points, (0, -91, -28), (9.5, 10, 8))
    wing = ellipsoid(points, (8.5, -85.5, -31.5), (6.2, 7, 5.2))
    return merge(merge(head, merge(bridge, tip, softness=7), softness=8), wing, softness=4.5)


FORM = Form(_distance)
MOUTH = Mouth(FORM, xyz(0, -88, -57), 23, smile=3.6, lip_heights=(5.4, 7.4), lip_fullness=(3, 3.6), groove=0.3)


def face() -> Part:
    eye, mouth = Opening((8, 49), (-15, 20), _eye_loops), Opening((-24, 24), (-42, -27), MOUTH.loops)
    return skin(FORM, AZIMUTHS, ELEVATIONS, eye, mouth)


def lashes() -> Part:
    along = np.linspace(0, 1, 28)
    lid = _lid_margin(np.pi * (1.0 - 1.04 * along))
    weight = (0.7 + 1.4 * smoothstep(0, 0.7, along)) * smoothstep(-0.02, 0.06, along) * smoothstep(1.02, 0.9, along)
    liner = tube(lid + xyz(0, -0.8, 0), weight, weight * 1.1, unit(lid - EYE.center))
    return join(loft(liner, "Lashes"), _flick(0.16, (7.5, -3, 3.5)), _flick(0.45, (6, -5, 4)), _flick(0.72, (4, -6, 4)))


def brow() -> Part:
    x, z, width = spline([(15, 29.5, 3.3), (25, 33, 3.9), (37, 34.5, 3.5), (49, 32, 2.6), (59, 25, 0.6)], 24).T
    rounding = np.array([0.02, 0.8, *[1] * (len(x) - 3), 0.02])
    x[0], z[0] = x[1] - 0.9, z[1] - 0.3
    path = FORM.at(x, z)
    return loft(tube(path, width * rounding, 0.6 * width * rounding, unit(path)), "Brows")


def _flick(angle: float, reach: tuple[float, float, float]) -> Part:
    root = _lid_margin(np.full(6, angle))
    along = np.linspace(0, 1, len(root))
    path = root + xyz(reach[0] * along, reach[1] * along, reach[2] * along**2)
    radius = 1.5 * (1.01 - along)
    return loft(tube(path, radius, radius, FORWARD, sides=6), "Lashes")


def _lid_margin(angle: Floats) -> Floats:
    """The edge of the left eye's opening. The angle runs from the outer corner over the upper lid."""
    across, rise = np.cos(angle), np.sin(angle)
    height = np.where(rise > 0, 16.5 - 2.0 * across, 11.5 + 1.0 * across)
    x = 1.0 + 20.0 * across
    z = -2.5 + 2.0 * across + height * rise * (0.72 + 0.28 * np.abs(rise))
    return EYE.center + xyz(x, -np.sqrt(LID_RADIUS**2 - x**2 - z**2), z)


def _eye_loops(angle: Floats) -> tuple[Floats, list[str]]:
    margin = _lid_margin(angle)
    lids = lid_rings(FORM, margin, 4.0 + 4.5 * smoothstep(0, 0.9, np.sin(angle)))
    # The last two rings turn in to meet the eyeball, which gives the lids their thickness.
    lining = margin + pinch(angle, 1.3)
    rings = np.array([*lids, margin + xyz(0, 0.3, 0), lining + xyz(0, 1.5, 0), lining + xyz(0, 8, 0)])
    return rings, ["Skin"] * (len(rings) - 1)
