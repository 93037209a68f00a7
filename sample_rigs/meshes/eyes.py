"""The eyeball, its highlights, and the skin of its lids."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ..geometry import FORWARD, MIRROR, Floats, Part, circle, heading, join, loft, scaled, smoothstep, unit, xyz
from .form import Form


@dataclass(frozen=True)
class Eyeball:
    center: Floats
    radius: float
    bands: Mapping[str, tuple[float, ...]]
    """By material, the degrees from the line of sight at which each band ends."""

    def mesh(self) -> Part:
        materials = [material for material, ends in self.bands.items() for _ in ends]
        ends = [end for ends in self.bands.values() for end in ends]
        return loft(self.center + self.radius * _cap(FORWARD, [0.01, *ends], 32), materials)

    def highlights(self) -> Part:
        """Catchlights that show under any lighting. They sit on the same side of both eyes, as a reflection would."""
        spots = [_cap(heading(-12, 12), [0.01, 3, 5.6], 14), _cap(heading(13, -12), [0.01, 2.3], 10)]
        centers = [self.center, self.center * MIRROR]
        return join(*(loft(center + (self.radius + 0.08) * spot, "Highlight") for center in centers for spot in spots))


def pinch(angle: Floats, depth: float) -> Floats:
    """(angles, 3) offsets that draw the lids' lining into the corners, which a blink does not quite shut."""
    return xyz(-depth * np.cos(angle) ** 9, 0, 0)


def lid_rings(form: Form, margin: Floats, heights: Floats) -> Floats:
    """(rings, points, 3): from `heights` outside the lids' (points, 3) margin, almost to it."""
    tangent = np.roll(margin, -1, axis=0) - np.roll(margin, 1, axis=0)
    outward = unit(xyz(tangent[:, 2], 0, -tangent[:, 0]))
    recess = margin - form.at(margin[:, 0], margin[:, 2])
    shares = np.array([1.0, 0.78, 0.56, 0.34, 0.14])[:, None]
    rings = margin + scaled(outward, shares * heights)
    return form.at(rings[..., 0], rings[..., 2]) + scaled(recess, smoothstep(1, 0, shares))


def _cap(axis: Floats, degrees: list[float], sides: int) -> Floats:
    """Rings on the unit sphere at the given angles from `axis`."""
    across = unit(np.cross(axis, (0, 0, 1)))
    around = scaled(across, np.cos(circle(sides))) + scaled(np.cross(axis, across), np.sin(circle(sides)))
    angle = np.radians(degrees)[:, None, None]
    return axis * np.cos(angle) + around * np.sin(angle)
