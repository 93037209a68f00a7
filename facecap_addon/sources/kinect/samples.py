"""Face frames as samples, in our axes and on our clock."""

import math

import numpy as np

from ...core.clock import DeviceClock
from ...core.streams import FACE, HEAD, HEAD_CHANNELS, MESH, QUALITY, QUALITY_CHANNELS, Stream
from ...core.vocabularies import KINECT_V2
from .axes import convert_points, convert_rotation
from .frames import FRAME_SECONDS, PAUSE_SECONDS, Face, FaceFrame

UNIT_CHANNELS = tuple(KINECT_V2)


class FaceSampler:
    def __init__(self, clock: DeviceClock) -> None:
        self._clock = clock
        self._newest: FaceFrame | None = None
        self._newest_time = -math.inf

    def samples(self, frame: FaceFrame, arrival: float) -> list[Stream]:
        time = self._clock.local_time(frame.stamp, arrival)
        if time <= self._newest_time:
            return []
        # An unplugged sensor sends nothing, not even frames without a face, so that gap has to be marked here.
        resumed = self._newest is not None and time - self._newest_time > PAUSE_SECONDS
        self._newest, self._newest_time = frame, time
        if frame.face is None:
            return _gap(time)
        return (_gap(time - FRAME_SECONDS) if resumed else []) + _measured(frame.face, time)

    def has_face_at(self, stamp: float) -> bool:
        """Whether a face was tracked at about that time on the sensor's clock; face frames trail body frames."""
        newest = self._newest
        return newest is not None and newest.face is not None and abs(stamp - newest.stamp) < PAUSE_SECONDS


def _measured(face: Face, time: float) -> list[Stream]:
    head = np.concatenate([convert_rotation(face.orientation), convert_points(face.pivot)])
    samples = [
        Stream.sample(FACE, UNIT_CHANNELS, time, face.units),
        Stream.sample(HEAD, HEAD_CHANNELS, time, head),
        Stream.sample(QUALITY, QUALITY_CHANNELS, time, [face.high_quality]),
    ]
    if face.vertices is not None:
        samples.append(Stream.sample(MESH, (), time, convert_points(face.vertices)))
    return samples


def _gap(time: float) -> list[Stream]:
    layouts = {FACE: UNIT_CHANNELS, HEAD: HEAD_CHANNELS, QUALITY: QUALITY_CHANNELS}
    return [Stream.sample(name, channels, time, np.full(len(channels), np.nan)) for name, channels in layouts.items()]
