"""Solves a body as it arrives, knowing only the past."""

import numpy as np

from ...core.humanoid import BodyMotion
from ...core.streams import Floats, Stream
from .build import build_of
from .floor import estimated_plane, leveling, reported_plane
from .lengths import lengths_of, usable
from .pose import Poser
from .series import Follower, continuous
from .sightings import completed, sightings_of
from .twist import sensed_sides
from .vectors import Z


class LiveBody:
    def __init__(self, lengths: Floats | None = None) -> None:
        self._lengths = None if lengths is None else usable(lengths)
        self._poser = Poser(Follower)
        self._motion: BodyMotion | None = None

    def add(self, body: Stream, stance: Stream | None, head: Stream | None, smoothing: float) -> BodyMotion | None:
        """One frame, for the newest sample. None until somebody is seen; the last pose while they are lost."""
        seen = sightings_of(body)
        if not len(seen.times):
            return self._motion
        positions = completed(seen.times, seen.positions)
        if self._motion is None:
            plane = reported_plane(stance)
            self._plane = estimated_plane(positions) if plane is None else plane
        level = leveling(self._plane)
        positions = positions @ level.T + Z * self._plane[3]
        if self._motion is None:
            lengths = lengths_of(seen.positions, seen.tracked) if self._lengths is None else self._lengths
            self._build = build_of(positions, lengths)
            self._origin = positions[0, 0] * (1, 1, 0)
        sensed = sensed_sides(seen.orientations, seen.tracked, level)
        root, turns = self._poser(positions, sensed, np.full(len(positions), 1 / 30), self._build)
        turns = continuous(turns[-1:], self._motion.turns if self._motion else None)
        self._motion = BodyMotion(self._build.rest, root[-1:] - self._origin, turns)
        return self._motion
