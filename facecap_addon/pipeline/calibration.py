"""Turns a performer's raw values into 0 at rest and 1 at full strength: clamp((x - low) / (high - low))."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field
from typing import Literal, NamedTuple

import numpy as np

from ..core.errors import FaceCapError
from ..core.streams import Floats
from ..core.vocabularies import is_signed, unit_of

Method = Literal["AUTO", "RUNNING", "TRAINED", "NONE"]
MAX_MARGIN = 0.4


@dataclass(frozen=True)
class Range:
    """What the device reads for one channel."""

    rest: float = 0.0
    high: float = 1.0
    low: float = -1.0
    """The far end of a signed channel's other side."""
    noise: float = 0.0
    """Movement this close to rest is ignored."""


@dataclass(frozen=True)
class Calibration:
    method: Method = "AUTO"
    ranges: Mapping[str, Range] = field(default_factory=dict)
    """TRAINED uses all of a range. The methods that learn keep its rest and noise, and find the ends themselves."""
    margin: float = 0.1
    """The share of each span that is cut from both ends, so that a blink closes and rest stays still."""
    head: tuple[float, float, float, float] | None = None
    """The head's neutral rotation."""

    def __post_init__(self) -> None:
        if not 0 <= self.margin <= MAX_MARGIN:
            raise FaceCapError(f"A margin of {self.margin} is not possible. Choose one from 0 to {MAX_MARGIN}")
        if self.head is not None and not any(self.head):
            raise FaceCapError("The neutral head rotation is all zeros. Capture the neutral pose again")


class Levels(NamedTuple):
    """The fields of Range as arrays: (channels,), or (samples, channels) while they are being learned."""

    rest: Floats
    high: Floats
    low: Floats
    noise: Floats


def stored_levels(calibration: Calibration, channels: Sequence[str]) -> Levels:
    ranges = [astuple(calibration.ranges.get(channel, Range())) for channel in channels]
    return Levels(*np.array(ranges, np.float32).reshape(-1, 4).T)


class Scale:
    """Levels, made ready to apply. Each side of rest has its own start and span."""

    def __init__(self, levels: Levels, traits: "Traits", margin: float) -> None:
        self._sides = [self._side(levels, levels.high - levels.rest, traits.least_span, margin)]
        if traits.signed.any():
            start, gain = self._side(levels, levels.rest - levels.low, traits.least_span, margin)
            self._sides.append((start, -gain * traits.signed))
        self._rest = levels.rest

    @staticmethod
    def _side(levels: Levels, span: Floats, least_span: Floats, margin: float) -> tuple[Floats, Floats]:
        span = np.maximum(span, least_span)
        start = np.maximum(margin * span, np.minimum(levels.noise, span * MAX_MARGIN))
        return start, 1 / ((1 - margin) * span - start)

    def __call__(self, values: Floats) -> Floats:
        """(samples, channels) in 0..1, or -1..1 for a signed channel."""
        moved = values - self._rest
        (start, gain), *other = self._sides
        result = np.minimum(np.maximum((moved - start) * gain, 0), 1)
        for start, gain in other:
            result -= np.minimum(np.maximum((moved + start) * gain, 0), 1)
        return result


class Traits:
    """What the vocabulary says about some channels."""

    def __init__(self, channels: Sequence[str]) -> None:
        self.signed = np.array([is_signed(channel) for channel in channels], bool)
        self.least_span = np.array([unit_of(channel).least_span for channel in channels], np.float32)
