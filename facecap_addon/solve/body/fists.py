"""Open and closed hands, whose state flickers."""

from collections.abc import Callable

import numpy as np

from ...core.series import Follow, gain
from ...core.streams import Floats
from ...core.vectors import ramp

FISTS = slice(4, 6)
"""Of STANCE's channels."""
_DEBOUNCE_SECONDS, _EASE_SECONDS = 0.1, 0.04


class FistEaser:
    def __init__(self, follower: Callable[[], Follow]) -> None:
        self._debounce, self._ease = follower(), follower()

    def __call__(self, fists: Floats, steps: Floats) -> Floats:
        """(samples, 2), without NaN. A state must last a few samples to count."""
        steps = steps[:, np.newaxis]
        votes = self._debounce(fists, gain(steps, _DEBOUNCE_SECONDS))
        return self._ease(ramp(votes, 0.25, 0.75), gain(steps, _EASE_SECONDS))
