"""One face in one picture, as the model reports it."""

from dataclasses import dataclass

import numpy as np

from ...core.channels import ARKIT
from ...core.streams import Floats

SCORES = tuple(sorted(set(ARKIT) - {"tongueOut"}))
"""In the model's order."""
LANDMARK_COUNT = 478


@dataclass(frozen=True, eq=False)
class Sighting:
    landmarks: Floats
    """(LANDMARK_COUNT, 3), pixels: right, down, and away from the camera, counted from about the head's middle."""
    scores: Floats
    """(SCORES,), 0 to 1."""
    pose: Floats
    """(4, 4), centimeters: from the model's own face to a camera that looks along -Z, with Y up."""

    @property
    def center(self) -> Floats:
        return self.landmarks[:, :2].mean(axis=0)

    @property
    def size(self) -> float:
        return float(np.ptp(self.landmarks[:, :2], axis=0).max())
