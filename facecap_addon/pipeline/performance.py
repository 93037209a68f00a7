"""What the stages are told, and what they deliver to a rig."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

import numpy as np

from ..core.errors import FaceCapError
from ..core.streams import Floats, Stream
from .calibration import Calibration

DEFAULT_SMOOTHING = 0.5


@dataclass(frozen=True)
class Tuning:
    calibration: Calibration = field(default_factory=Calibration)
    smoothing: float = DEFAULT_SMOOTHING
    mirror: bool = False
    region_smoothing: Mapping[str, float] = field(default_factory=dict)
    """Multiplies `smoothing` by region; 1 where it is not given."""
    remove_spikes: bool = True
    hold_gaze: bool = True
    """Through a blink."""

    def __post_init__(self) -> None:
        if not 0 <= self.smoothing <= 1:
            raise FaceCapError(f"A smoothing of {self.smoothing} is not possible. Choose one from 0 to 1")

    def smoothing_of(self, regions: Iterable[str]) -> Floats:
        factors = np.array([self.region_smoothing.get(region, 1) for region in regions], np.float32)
        return np.clip(factors * self.smoothing, 0, 1)

    @property
    def holds_gaze(self) -> bool:
        """A smoothing of 0 turns all clean-up off."""
        return self.hold_gaze and self.smoothing > 0


@dataclass(frozen=True, eq=False)
class Performance:
    """Finished motion, without gaps: one frame live, all of them in a bake. None where nothing was measured."""

    face: Stream | None
    """The device's calibrated channels and the common ones."""
    head: Floats | None
    """(frames, 4), continuous, from the neutral pose."""

    @property
    def frames(self) -> int:
        return len(self.face) if self.face else 0 if self.head is None else len(self.head)
