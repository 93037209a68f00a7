"""Learns a calibration from poses that the performer holds, one after another, without touching the mouse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

import numpy as np

from ..core import rotations
from ..core.channels import sided
from ..core.streams import FACE, HEAD, Floats, Stream, join
from ..core.vocabularies import unit_of
from .calibration import Calibration, Range
from .live import measured_turns

PREPARE_SECONDS = 2.0
HOLD_SECONDS = 1.2
_LONGEST_STEP = 0.3


@dataclass(frozen=True)
class Pose:
    instruction: str
    channels: tuple[str, ...] = ()
    """The common channels that it takes to full strength."""


POSES = {
    "NEUTRAL": Pose("Relax and look ahead"),
    "EYES_SHUT": Pose("Close your eyes for three seconds", sided("eyeBlink")),
    "JAW_OPEN": Pose("Open your mouth wide", ("jawOpen",)),
    "SMILE": Pose("Smile widely", sided("mouthSmile", "cheekSquint")),
    "FROWN": Pose("Frown, with mouth and brows", sided("mouthFrown", "browDown")),
    "BROWS_UP": Pose("Raise your brows", ("browInnerUp", *sided("browInnerUp", "browOuterUp", "eyeWide"))),
    "PUCKER": Pose("Pucker for a kiss", ("mouthPucker",)),
    "STRETCH": Pose("Grimace, showing all your teeth", sided("mouthStretch", "mouthLowerDown", "mouthUpperUp")),
    "PUFF": Pose("Puff your cheeks", ("cheekPuff", *sided("cheekPuff"))),
    "JAW_LEFT": Pose("Slide your jaw to your left", ("jawLeft", "mouthLeft")),
    "JAW_RIGHT": Pose("Slide your jaw to your right", ("jawRight", "mouthRight")),
}


class Hold:
    """A countdown, then a held pose. Time is the samples' own, and stands still while the face is lost."""

    def __init__(self, instruction: str) -> None:
        self._instruction = instruction
        self._samples: list[Stream] = []
        self._elapsed = 0.0
        self._last_time: float | None = None

    @property
    def is_holding(self) -> bool:
        return self._elapsed >= PREPARE_SECONDS

    @property
    def prompt(self) -> str:
        return f"{self._instruction}: {'hold' if self.is_holding else ceil(PREPARE_SECONDS - self._elapsed)}"

    def add(self, sample: Stream) -> Stream | None:
        """All that was held, once it has been held long enough."""
        time = float(sample.times[0])
        self._elapsed += min(max(time - self._last_time, 0), _LONGEST_STEP) if self._last_time is not None else 0
        self._last_time = time
        if self.is_holding:
            self._samples.append(sample)
        return join(self._samples) if self._elapsed >= PREPARE_SECONDS + HOLD_SECONDS else None


class Training:
    def __init__(self, poses: Sequence[str]) -> None:
        self._waiting = [(POSES[name], Hold(POSES[name].instruction)) for name in poses]
        self._held: list[tuple[Pose, Stream]] = []
        self._neutral_turns: list[Floats] = []

    @property
    def finished(self) -> bool:
        return not self._waiting

    @property
    def prompt(self) -> str:
        return self._waiting[0][1].prompt

    def add(self, stream: Stream) -> None:
        for index in np.flatnonzero(stream.measured()):
            if self.finished:
                return
            (pose, hold), sample = self._waiting[0], stream.rows(slice(index, index + 1))
            if stream.name == FACE and (held := hold.add(sample)):
                self._held.append((self._waiting.pop(0)[0], held))
            elif stream.name == HEAD and hold.is_holding and not pose.channels:
                self._neutral_turns += list(measured_turns(sample)[1])

    def result(self, before: Calibration) -> Calibration:
        """`before`, with what the held poses showed."""
        ranges = dict(before.ranges)
        for pose, samples in self._held:
            for channel in samples.channels:
                if len(values := (column := samples.column(channel))[np.isfinite(column)]):
                    ranges[channel] = _updated(ranges.get(channel, Range()), channel, pose, values)
        head = tuple(rotations.typical(np.array(self._neutral_turns)).tolist()) if self._neutral_turns else before.head
        trained = any(pose.channels for pose, _ in self._held)
        method = "TRAINED" if trained or before.method == "NONE" else before.method
        return replace(before, method=method, ranges=ranges, head=head)


def _updated(known: Range, channel: str, pose: Pose, values: Floats) -> Range:
    level, unit = float(np.median(values)), unit_of(channel)
    if not pose.channels:
        # A median deviation, so that a blink during the pose does not count as noise.
        return replace(known, rest=level, noise=3 * float(np.median(np.abs(values - level))))
    if any(name in unit.positive for name in pose.channels):
        return replace(known, high=level)
    if any(name in unit.negative for name in pose.channels):
        return replace(known, low=level)
    return known
