"""Each joint's likeliest place now, from the past alone: a Kalman filter that loosens when a joint sets off."""

import numpy as np

from ...core.rotations import dot
from ...core.streams import Floats

_ACCELERATION = 3.0
"""Meters a second squared, along one axis, in calm movement."""
_PER_SPEED, _PER_SURPRISE = 10.0, 300.0
"""More acceleration is expected of a joint that moves, and of one that is not where it was expected."""
_COAST_SECONDS = 0.25
_FIRST_SPEED = 1.0


class JointTracker:
    def __init__(self, positions: Floats, variances: Floats) -> None:
        """From the first (25, 3) sample and its (25,) variances."""
        self._places, self._speeds = positions, np.zeros_like(positions)
        self._covariance = variances[:, np.newaxis], np.zeros((1, 1)), np.full((1, 1), _FIRST_SPEED**2)

    def __call__(self, step: float, positions: Floats, variances: Floats, smoothing: float) -> Floats:
        """The (25, 3) places after a sample that came `step` seconds after the last."""
        variances = variances[:, np.newaxis]
        keep = _COAST_SECONDS / (_COAST_SECONDS + step)
        speeds = self._speeds * keep
        expected = self._places + speeds * step
        surprise = positions - expected
        unexplained = np.maximum(dot(surprise, surprise) / 3 - 2 * variances, 0)
        push = _ACCELERATION**2 + _PER_SPEED**2 * dot(speeds, speeds) + _PER_SURPRISE**2 * unexplained
        push *= (step / (2 * smoothing)) ** 2

        of_place, shared, of_speed = self._covariance
        of_speed = of_speed * keep**2 + push
        of_place = of_place + (2 * step * keep) * shared + step**2 * of_speed
        shared = shared * keep + step * of_speed
        total = of_place + variances
        place_gain, speed_gain = of_place / total, shared / total
        self._places, self._speeds = expected + surprise * place_gain, speeds + surprise * speed_gain
        self._covariance = place_gain * variances, speed_gain * variances, of_speed - speed_gain * shared
        return self._places
