"""The shape of the trunk, which changes little however a person moves."""

import numpy as np

from ...core.rotations import dot
from ...core.streams import Floats
from .skeleton import BASE, HIPS, MID, NECK, PARENT, SHOULDERS, TOP, leftward, trunk_axes

_JOINT = np.eye(len(PARENT))
SHAPES = np.array(
    [
        _JOINT[HIPS].mean(axis=0) - _JOINT[BASE],
        _JOINT[SHOULDERS].mean(axis=0) - _JOINT[TOP],
        _JOINT[NECK] - _JOINT[TOP],
        _JOINT[MID] - (_JOINT[BASE] + _JOINT[TOP]) / 2,
    ]
).repeat(3, axis=0)
"""(12, 25): sums of joints, each once for every axis of the part that it is on."""


def trunk_shape(positions: Floats) -> Floats:
    """(samples, 12), meters: how the hips, shoulders, neck and the middle of the spine sit on the trunk."""
    return dot(SHAPES @ positions, shape_directions(positions))[..., 0]


def shape_directions(positions: Floats) -> Floats:
    spine = positions.take([MID, TOP, TOP, TOP], 1) - positions.take([BASE, MID, MID, BASE], 1)
    hips, shoulders = leftward(positions, HIPS), leftward(positions, SHOULDERS)
    lefts = np.concatenate([hips, shoulders, shoulders, shoulders], axis=1).reshape(-1, 4, 3)
    return trunk_axes(spine, lefts).reshape(-1, 12, 3)
