"""From a sighting to a take's channels and head pose."""

import numpy as np

from ...core import rotations
from ...core.channels import sided
from ...core.streams import Floats
from .sighting import SCORES, Sighting

_NEVER_REPORTED = ("cheekPuff", "jawForward", *sided("cheekSquint", "noseSneer"))
CHANNELS = tuple(name for name in SCORES if name not in _NEVER_REPORTED)

_KEPT = [SCORES.index(name) for name in CHANNELS]
_TO_OUR_AXES = np.array([[1.0, 0, 0], [0, 0, -1], [0, 1, 0]])


def face_values(sighting: Sighting) -> Floats:
    """(CHANNELS,)."""
    return sighting.scores[_KEPT]


def head_values(sighting: Sighting) -> Floats:
    """(HEAD_CHANNELS,)."""
    turn = rotations.from_matrix(_TO_OUR_AXES @ sighting.pose[:3, :3] @ _TO_OUR_AXES.T)
    return np.concatenate([turn, _TO_OUR_AXES @ sighting.pose[:3, 3] / 100])
