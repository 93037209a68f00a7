"""The ear, and the shirt with its collar and buttons."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..geometry import FORWARD, Floats, Part, circle, heading, join, loft, pair, scaled, spline, tube, unit, xyz


def ear(center: Floats, half_width: float, half_height: float, azimuth: float) -> Part:
    """A dish with a rolled rim, whose front edge sinks into the head. It faces `azimuth`, in degrees."""
    size, height = spline(
        [(0.001, -2), (0.35, -1), (0.56, 2.5), (0.68, 2), (0.82, 5), (1, 2), (0.9, -4), (0.4, -12)], 12
    ).T
    angle = circle(24)
    back = size[:, None] * half_width * (1 + 0.18 * np.sin(angle)) * np.cos(angle)
    up = size[:, None] * half_height * np.sin(angle)
    backward, facing = heading(azimuth + 90, 0), heading(azimuth, 0)
    return loft(center + scaled(backward, back + 0.12 * up) + scaled(facing, height[:, None]) + xyz(0, 0, up), "Skin")


@dataclass(frozen=True)
class Shirt:
    profile: Sequence[tuple[float, float, float, float]]
    """From top to bottom: height, half width, half depth, and how far back the middle lies."""
    neckline_dip: float

    def mesh(self) -> Part:
        rings = self.surface(np.linspace(0, 1, 12)[:, None], circle(40))
        base = rings[-1:]
        # The hem is doubled so that smooth shading keeps its edge crisp.
        underside = loft(np.concatenate([base, base * (0.001, 0.001, 1)]), "Shirt")
        return join(loft(rings, "Shirt"), underside, pair(self.collar()))

    def collar(self) -> Part:
        """One rounded flap, from the throat to the nape."""
        around = 0.02 + (np.pi - 0.02) * np.linspace(0, 1, 20)[:, None] ** 1.6
        spread = (0.36 + 0.3 * np.exp(-((around / 0.8) ** 2))) * np.sqrt(1 - (1 - np.minimum(around / 0.4, 1)) ** 2)
        section = circle(10)
        rings = self.surface(spread * (1 - np.cos(section)) / 2, around)
        outward = unit(xyz(np.sin(around), -np.cos(around), 0.9))
        return loft(rings + scaled(outward, 2.2 + 2.2 * np.sin(section)), "Collar")

    def button(self, down: float) -> Part:
        return bead(self.surface(np.array([[down]]), np.zeros(1))[0, 0], 3.4)

    def surface(self, down: Floats, around: Floats) -> Floats:
        """`down` runs from 0 at the neckline to 1 at the base; `around` is in radians from the front."""
        profile = spline(self.profile, 100)
        z, width, depth, middle = (np.interp(down, np.linspace(0, 1, len(profile)), column) for column in profile.T)
        dip = self.neckline_dip * (1 - down**2) * ((1 + np.cos(around)) / 2) ** 2
        return xyz(width * np.sin(around), middle - (depth + 0.4 * dip) * np.cos(around), z - dip)


def sections(profile: Floats, around: Floats) -> Floats:
    """Level rings, from rows like those of a shirt's profile."""
    z, width, depth, middle = profile.T[..., None]
    return xyz(width * np.sin(around), middle - depth * np.cos(around), z)


def bead(center: Floats, radius: float) -> Part:
    polar = np.linspace(0.02, np.pi - 0.02, 7)
    girth = radius * np.sin(polar)
    return loft(tube(center + xyz(0, 0, radius * np.cos(polar)), girth, girth, FORWARD, sides=10), "Trim")
