"""Learns a calibration from poses that the performer holds, one after another, without touching the mouse."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..core import rotations
from ..core.channels import sided
from ..core.streams import FACE, HEAD, Floats, Stream, join
from ..core.vocabularies import unit_of
from .calibration import Calibration, Range
from .live import measured_turns

PREPARE_SECONDS = 2.0
HOLD_SECONDS = 1.2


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


class Training:
    """Time is the samples' own, and stands still while the face is lost."""

    def __init__(self, poses: Sequence[str]) -> None:
        self._waiting = [POSES[name] for name in poses]
        self._held: list[tuple[Pose, Stream]] = []
        self._face: list[Stream] = []
        self._neutral_turns: list[Floats] = []
        self._elapsed = 0.0
        self._last_time: float | None = None

    @property
    def finished(self) -> bool:
        return not self._waiting

    @property
    def prompt(self) -> str:
        remaining = PREPARE_SECONDS - self._elapsed
        return f"{self._waiting[0].instruction}: {int(remaining) + 1 if remaining > 0 else 'hold'}"

    def add(self, stream: Stream) -> None:
        if stream.name == FACE:
            for index in np.flatnonzero(stream.measured()):
                if not self.finished:
                    self._add_face(stream.rows(slice(index, index + 1)))
        elif stream.name == HEAD and self._face and not self._waiting[0].channels:
            self._neutral_turns += list(measured_turns(stream)[1])

    def _add_face(self, sample: Stream) -> None:
        time = float(sample.times[0])
        self._elapsed += min(time - self._last_time, 0.2) if self._last_time is not None else 0
        self._last_time = time
        if self._elapsed >= PREPARE_SECONDS:
            self._face.append(sample)
        if self._elapsed >= PREPARE_SECONDS + HOLD_SECONDS:
            self._held.append((self._waiting.pop(0), join(self._face)))
            self._face, self._elapsed = [], 0.0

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
