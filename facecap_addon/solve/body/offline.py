"""Solves a whole take, looking both ways in time."""

import numpy as np

from ...core import rotations
from ...core.errors import FaceCapError
from ...core.humanoid import BodyMotion
from ...core.streams import BODY, STANCE, Floats
from ...core.take import Take
from ...pipeline.resampling import interpolate
from .build import build_of
from .floor import estimated_plane, leveling, reported_plane
from .lengths import lengths_of, usable
from .pose import Poser
from .series import continuous, follow_both_ways
from .sightings import completed, sightings_of
from .twist import sensed_sides
from .vectors import Z


def solve_take(
    take: Take, times: Floats, smoothing: float = 0.5, *, lengths: Floats | None = None, plant_feet: bool = True
) -> BodyMotion:
    """The body at the given times of the take."""
    seen = sightings_of(take.streams[BODY]) if BODY in take.streams else None
    if seen is None or not len(seen.times):
        raise FaceCapError("The take has no tracked body. Choose a body take, or record one with the performer in view")
    lengths = lengths_of(seen.positions, seen.tracked) if lengths is None else usable(lengths)
    positions = completed(seen.times, seen.positions)
    plane = reported_plane(take.streams.get(STANCE))
    plane = estimated_plane(positions) if plane is None else plane
    level = leveling(plane)
    positions = positions @ level.T + Z * plane[3]
    build = build_of(positions, lengths)
    steps = np.diff(seen.times, prepend=seen.times[0] - 1 / 30)
    sensed = sensed_sides(seen.orientations, seen.tracked, level)
    root, turns = Poser(lambda: follow_both_ways)(positions, sensed, steps, build)
    root = interpolate(times, seen.times, root)
    root[:, :2] -= root[:1, :2].copy()
    turns = interpolate(times, seen.times, continuous(turns).reshape(len(turns), -1)).reshape(len(times), -1, 4)
    return BodyMotion(build.rest, root, continuous(rotations.normalized(turns)))
