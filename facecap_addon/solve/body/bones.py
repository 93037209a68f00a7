"""Moves joints until they make a body: bones of the right length, on a trunk that is nearly rigid.

The least sure joint gives way most, so a hidden elbow is rebuilt from its shoulder and wrist.
"""

import numpy as np

from ...core.rotations import dot
from ...core.streams import Floats
from ...core.vectors import unit
from .build import Build
from .skeleton import (
    ANKLES,
    ELBOWS,
    FEET,
    HANDS,
    HIPS,
    KNEES,
    MID,
    PARENT,
    SHOULDERS,
    TOP,
    WRISTS,
)
from .trunk import SHAPES, shape_directions

_JOINT = np.eye(len(PARENT))
_BONES = np.r_[MID, TOP, SHOULDERS, ELBOWS, WRISTS, KNEES, ANKLES, FEET, HANDS]
_SPANS = np.vstack([_JOINT[_BONES] - _JOINT[PARENT[_BONES]], _JOINT[HIPS[0]] - _JOINT[HIPS[1]]])
_SPAN_SLACK = [*[0.008] * 4, *[0.001] * 8, 0.01, 0.01, 0.015, 0.015, 0.001]
_SHAPE_SLACK = np.repeat([0.004, 0.01, 0.008, 0.012], 3)
_RULES = np.vstack([_SPANS, SHAPES])
"""Each is a sum of joints that should have a certain size along a certain direction, give or take its slack."""
_SLACK = np.r_[_SPAN_SLACK, _SHAPE_SLACK] ** 2
_GIVE = np.where(_SLACK > 0.002**2, 0.1, 0)
"""A soft rule gives way to a large miss, which is a shrug or a bow rather than noise."""
_SHARED = (_RULES.T[:, :, np.newaxis] * _RULES.T[:, np.newaxis]).reshape(len(PARENT), -1)
_CHUNK = 128


def fitted(positions: Floats, variances: Floats, build: Build) -> Floats:
    """(samples, 25, 3), from the same and their (samples, 25) variances."""
    sizes = np.concatenate([build.lengths[_BONES], build.hip[:1] * 2, build.trunk])
    chunks = [slice(start, start + _CHUNK) for start in range(0, len(positions), _CHUNK)]
    return np.concatenate([_step(positions[rows], variances[rows], sizes) for rows in chunks])


def _step(positions: Floats, variances: Floats, sizes: Floats) -> Floats:
    """Weighted least squares, with each rule's direction as it is now."""
    sums = _RULES @ positions
    directions = np.concatenate([unit(sums[:, : len(_SPANS)]), shape_directions(positions)], axis=1)
    misses = sizes - dot(sums, directions)[..., 0]
    system = (variances @ _SHARED).reshape(-1, len(sizes), len(sizes))
    system *= directions @ np.ascontiguousarray(directions.swapaxes(1, 2))
    system.reshape(len(system), -1)[:, :: len(sizes) + 1] += _SLACK + _GIVE * misses**2
    pulls = np.linalg.solve(system, misses[..., np.newaxis]) * directions
    return positions + variances[..., np.newaxis] * (_RULES.T @ pulls)
