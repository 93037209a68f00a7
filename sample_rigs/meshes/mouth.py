"""The teeth and the tongue."""

import numpy as np

from ..geometry import UP, Part, loft, spline, tube, xyz
from ..landmarks import MOUTH_CENTER

TEETH_IN_A_ROW = 10
RINGS_PER_TOOTH = 4


def upper_teeth() -> Part:
    return _row(setback=8.0, edge=-1.8, root=13.0, half_width=27.0)


def lower_teeth() -> Part:
    return _row(setback=10.5, edge=-0.5, root=-13.0, half_width=22.0)


def tongue() -> Part:
    setback, height, width, thickness = spline(
        [(15, -6, 0.1, 0.1), (17, -6, 8, 2.6), (24, -5, 14, 4), (34, -5, 16, 5), (44, -8, 14, 5), (50, -11, 0.1, 0.1)],
        16,
    ).T
    rings = tube(MOUTH_CENTER + xyz(0, setback, height), width, thickness, UP, sides=16)
    rings[..., 2] -= 1.0 * np.exp(-((rings[..., 0] / 3) ** 2))
    return loft(rings, "Tongue")


def _row(setback: float, edge: float, root: float, half_width: float) -> Part:
    """One band with a shallow groove between teeth: separate teeth look grim on so soft a face."""
    along = np.linspace(-1, 1, TEETH_IN_A_ROW * RINGS_PER_TOOTH + 1)
    groove = np.arange(len(along)) % RINGS_PER_TOOTH == 0
    arch = 1.35 * along
    path = MOUTH_CENTER + xyz(half_width * np.sin(arch), setback + 28 * (1 - np.cos(arch)), 2.5 * along**2)
    rings = tube(path, 1.8 - 0.25 * groove, 1.0, UP, sides=8)
    squared = np.clip(1.25 * (rings[..., 2] - path[:, None, 2]), -1, 1)
    rings[..., 2] = path[:, None, 2] + (edge + root) / 2 + squared * (abs(root - edge) / 2 - 0.3 * groove[:, None])
    return loft(rings, "Teeth")
