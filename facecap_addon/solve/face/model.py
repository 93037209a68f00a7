"""A face as a neutral mesh and its shapes."""

from dataclasses import dataclass

import numpy as np

from ...core.streams import Floats, Indices


@dataclass(frozen=True, eq=False)
class FaceModel:
    neutral: Floats
    """(vertices, 3), meters, upright and facing -Y."""
    triangles: Indices
    names: tuple[str, ...]
    """The channels that the weights become."""
    shapes: Floats
    """(names, vertices, 3): offsets at a weight of 1."""

    def posed(self, weights: Floats) -> Floats:
        return self.neutral + np.tensordot(weights.astype(self.shapes.dtype), self.shapes, 1)
