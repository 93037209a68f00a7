"""Keeps joints to what a body can do."""

import numpy as np

from ...core.rotations import cross, dot
from ...core.streams import Floats
from ...core.vectors import across, carried, length, ramp, unit
from .build import Build
from .skeleton import (
    ANKLES,
    BASE,
    FEET,
    HANDS,
    HEAD,
    HIPS,
    KNEES,
    MID,
    NECK,
    PARENT,
    TIPS,
    TOP,
    WRISTS,
    leftward,
    offsets_of,
    trunk_axes,
)

_ENDS = np.r_[HANDS, TIPS, FEET, HEAD]
_ROOTS = np.r_[WRISTS, WRISTS, ANKLES, NECK]
_CONES = np.radians([60.0, 60, 60, 60, 50, 50, 55])[:, np.newaxis]


def with_knees_forward(positions: Floats) -> Floats:
    """(samples, 25, 3) in which a knee that bends backward is straight."""
    hips, knees, ankles = (positions.take(pair, 1) for pair in (HIPS, KNEES, ANKLES))
    legs = unit(ankles - hips)
    forward = cross(legs, unit(leftward(positions, HIPS))[:, np.newaxis])
    result = positions.copy()
    # A leg that is raised to the side has no forward of this kind, and is left alone.
    result[:, KNEES] = knees - forward * (np.minimum(dot(knees - hips, forward), 0) * ramp(length(forward), 0.6, 0.9))
    return result


def within_limits(positions: Floats, build: Build) -> Floats:
    """(samples, 25, 3) in which hands, feet and head point where they can."""
    offsets = offsets_of(positions)
    bones = unit(offsets)
    pelvis = trunk_axes(positions[:, MID] - positions[:, BASE], leftward(positions, HIPS))[:, np.newaxis]
    thighs, shins, forearms = bones.take(KNEES, 1), bones.take(ANKLES, 1), bones.take(WRISTS, 1)
    lefts = carried(carried(pelvis[:, :, 0], -pelvis[:, :, 2], thighs), thighs, shins)
    feet = cross(lefts, shins) * build.feet[:, 1:2] - shins * build.feet[:, 2:]
    neutral = np.concatenate([forearms, forearms, feet, bones[:, TOP : TOP + 1]], axis=1)

    roots = positions.take(_ROOTS, 1)
    reaches = positions.take(_ENDS, 1) - roots
    ends = unit(reaches)
    angles = np.arccos(np.minimum(np.maximum(dot(ends, neutral), -1), 1))
    # Far outside its cone a joint is simply wrong. Going back to neutral there keeps it from flipping around the rim.
    angles = np.minimum(angles, _CONES) * ramp(angles, 2.6, _CONES + 0.3)
    ends = neutral * np.cos(angles) + unit(across(ends, neutral)) * np.sin(angles)
    result = positions.copy()
    result[:, _ENDS] = (
        roots + ends * (build.lengths[_ENDS] + build.lengths[PARENT[_ENDS]] * (PARENT[_ENDS] != _ROOTS))[:, np.newaxis]
    )
    return result
