"""The lips, the inside of the mouth, the teeth and the tongue."""

from dataclasses import dataclass

import numpy as np

from ..geometry import UP, Floats, Part, loft, smoothstep, spline, tube, xyz
from .form import Form

TEETH_IN_A_ROW = 10
RINGS_PER_TOOTH = 4


@dataclass(frozen=True)
class Mouth:
    form: Form
    center: Floats
    half_width: float
    smile: float
    """How far the corners curve up, so that the resting face looks friendly."""
    lip_heights: tuple[float, float]
    """Upper and lower."""
    lip_fullness: tuple[float, float]
    groove: float
    """The depth of the notch between two teeth."""

    def loops(self, angle: Floats) -> tuple[Floats, list[str]]:
        across, rise = np.cos(angle), np.sin(angle)
        cupids_bow = 1 - 0.16 * np.exp(-((across / 0.16) ** 2))
        upper, lower = self.lip_heights
        thickness = np.where(rise > 0, upper * cupids_bow, lower) * rise * np.abs(rise) ** 0.6
        fullness = np.where(rise > 0, *self.lip_fullness) * rise**2

        def lip(share: float, bulge: float, tuck: float) -> Floats:
            x = (self.half_width + 1.2 * share**2) * across
            z = self._lip_line(x) + thickness * share + (0.004 + 0.6 * share**2) * rise
            return self.form.at(x, z) + xyz(0, tuck - bulge * fullness, 0)

        seam = lip(0, 0, 1.6)

        def cavity(width: float, half_height: float, depth: float) -> Floats:
            x = width * self.half_width * across
            y = seam[:, 1] + depth
            # Past the corners, it keeps under the cheeks as they turn away.
            y = np.maximum(y, self.form.at(x, self._lip_line(x) + half_height * rise)[:, 1] + 0.6 * depth)
            flat = smoothstep(10, 40, depth)
            return xyz(x, y + flat * (self.center[1] + depth - y), self._lip_line(x) + half_height * rise)

        skin = [lip(1.6, 0, 0), lip(1.25, 0.15, 0)]
        lips = [lip(1, 0.5, 0), lip(0.8, 0.85, 0.1), lip(0.55, 1, 0.2), lip(0.3, 0.9, 0.5), lip(0.1, 0.55, 1), seam]
        inside = [cavity(1.01, 1, 2), cavity(1.13, 6, 4), cavity(1.3, 16, 8), cavity(1.35, 20, 25), cavity(1, 14, 44)]
        rings = np.array([*skin, *lips, *inside, cavity(0.004, 0.1, 48)])
        return rings, ["Skin"] * len(skin) + ["Lips"] * len(lips) + ["Mouth"] * len(inside)

    def upper_teeth(self) -> Part:
        return self._row(setback=8.0, edge=-1.8, root=13.0, half_width=27.0)

    def lower_teeth(self) -> Part:
        return self._row(setback=10.5, edge=-0.5, root=-13.0, half_width=22.0)

    def tongue(self) -> Part:
        sections = (17, -6, 8, 2.6), (24, -5, 14, 4), (34, -5, 16, 5), (44, -8, 14, 5)
        setback, height, width, thickness = spline([(15, -6, 0.1, 0.1), *sections, (50, -11, 0.1, 0.1)], 16).T
        rings = tube(self.center + xyz(0, setback, height), width, thickness, UP, sides=16)
        rings[..., 2] -= 1.0 * np.exp(-((rings[..., 0] / 3) ** 2))
        return loft(rings, "Tongue")

    def _lip_line(self, x: Floats) -> Floats:
        return self.center[2] + self.smile * np.minimum(np.abs(x) / self.half_width, 1.2) ** 2

    def _row(self, setback: float, edge: float, root: float, half_width: float) -> Part:
        """One band with a groove between teeth: separate teeth look grim."""
        along = np.linspace(-1, 1, TEETH_IN_A_ROW * RINGS_PER_TOOTH + 1)
        groove = self.groove * (np.arange(len(along)) % RINGS_PER_TOOTH == 0)
        arch = 1.35 * along
        path = self.center + xyz(half_width * np.sin(arch), setback + 28 * (1 - np.cos(arch)), 2.5 * along**2)
        rings = tube(path, 1.8 - 0.8 * groove, 1.0, UP, sides=8)
        squared = np.clip(1.25 * (rings[..., 2] - path[:, None, 2]), -1, 1)
        rings[..., 2] = path[:, None, 2] + (edge + root) / 2 + squared * (abs(root - edge) / 2 - groove[:, None])
        return loft(rings, "Teeth")
