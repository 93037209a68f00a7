"""Asks a connected performer to hold poses, and hands on what they held."""

from collections.abc import Callable, Mapping, Sequence

import numpy as np

from ..core.streams import Stream
from ..pipeline.performance import Performance
from ..pipeline.training import Hold, Training
from . import revision, stills
from .performers import calibration_of, set_calibration
from .profiles import device_of
from .properties import FaceCapPerformer as Performer

FaceHandler = Callable[[Performer, Mapping[str, float]], None]


class Prompts:
    def __init__(self) -> None:
        self.weak_channels: list[str] = []
        self.weak_poses: list[str] = []
        """From the last training."""
        self._training: Training | None = None
        self._asked: tuple[Hold, FaceHandler] | None = None

    @property
    def text(self) -> str:
        return self._training.prompt if self._training else self._asked[0].prompt if self._asked else ""

    def demonstration(self) -> Performance | None:
        """The pose that the character shows while it is being trained."""
        return stills.posed(dict.fromkeys(self._training.pose.channels, 1.0)) if self._training else None

    def train(self, poses: Sequence[str]) -> None:
        self._training, self._asked = Training(poses) if poses else None, None

    def ask_for_face(self, instruction: str, then: FaceHandler) -> None:
        """`then` gets the calibrated face that the performer holds after a countdown."""
        self._training, self._asked = None, (Hold(instruction), then)

    def cancel(self) -> None:
        self._training = self._asked = None

    def add_raw(self, performer: Performer, streams: list[Stream]) -> None:
        if (training := self._training) is None:
            return
        for stream in streams:
            training.add(stream)
        if training.finished:
            self._training = None
            set_calibration(performer, training.result(calibration_of(performer)))
            performer.calibration.device = device_of(performer)
            self.weak_channels, self.weak_poses = training.weak_channels, training.weak_poses

    def add_finished(self, performer: Performer, face: Stream | None) -> None:
        """Raises FaceCapError where the held face is of no use."""
        if self._asked and face and (held := self._asked[0].add(face)):
            then, self._asked = self._asked[1], None
            then(performer, dict(zip(held.channels, np.median(held.values, axis=0).tolist(), strict=True)))
            revision.touch()
