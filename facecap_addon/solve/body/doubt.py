"""How far each joint may be from where the sensor put it."""

import numpy as np

from ...core.streams import Flags, Floats
from ...core.vectors import length
from .skeleton import FEET, HANDS, LIMB_ENDS, LIMB_MIDDLES, PARENT, THUMBS, TIPS

_LIMB_BONES = np.r_[LIMB_MIDDLES, LIMB_ENDS]
_LEAST_NOISE, _MOST_NOISE = 0.002, 0.02
_MEDIAN_TO_NOISE = 1.4826 / 2**0.5
"""A bone's length has the errors of two joints."""
_INFERRED, _MISSING = 0.05, 0.3
"""Meters."""
_ROUGHNESS = np.ones(len(PARENT))
_ROUGHNESS[np.r_[HANDS, TIPS, THUMBS, FEET]] = 1.5


def noise_of(positions: Floats, lengths: Floats) -> float:
    """A tracked joint's error along one axis, in meters. Bones do not stretch, so what they seem to is noise."""
    spans = length(positions[:, _LIMB_BONES] - positions[:, PARENT[_LIMB_BONES]])[..., 0]
    noise = _MEDIAN_TO_NOISE * np.median(np.abs(spans - lengths[_LIMB_BONES]))
    return float(min(max(noise, _LEAST_NOISE), _MOST_NOISE))


def variances_of(tracked: Flags, missing: Flags, noise: float) -> Floats:
    """(samples, 25), square meters."""
    return np.where(tracked, (noise * _ROUGHNESS) ** 2, np.where(missing, _MISSING**2, _INFERRED**2))
