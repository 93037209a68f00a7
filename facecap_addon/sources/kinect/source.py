"""The Kinect as a source: follows one performer and reports what stands in the way."""

import os
from contextlib import ExitStack
from time import sleep

from ...core.clock import DeviceClock, now
from ...core.status import NO_FACE, TRACKING, Status
from ...core.streams import Stream
from ..base import SourceSettings
from .frames import Body, BodyFrame, choose_performer
from .installation import load_face_library, load_runtime, not_windows
from .samples import FaceSampler
from .watch import NO_BODY, StatusWatch

IDLE_SECONDS = 0.002
"""The SDK keeps only its newest frame, so it is asked many times per frame."""


class KinectSource:
    def __init__(self, settings: SourceSettings) -> None:
        if os.name != "nt":
            raise not_windows()
        runtime, face_library = load_runtime(), load_face_library()
        # These import comtypes, which exists only on Windows.
        from .hd_face import FaceReader
        from .sensor import BodyReader, Sensor

        with ExitStack() as resources:
            self._sensor = Sensor(runtime, resources)
            self._bodies = BodyReader(runtime, self._sensor.pointer, resources)
            self._faces = FaceReader(face_library, self._sensor.pointer, resources, vertices=settings.vertices)
            self._resources = resources.pop_all()
        self._performer: Body | None = None
        self._sampler = FaceSampler(DeviceClock())
        self._watch = StatusWatch(now())
        self.status = self._watch.status

    def poll(self) -> list[Stream]:
        body_frame = self._bodies.read()
        if body_frame is not None:
            self._follow_performer(body_frame)
        face_frame = self._faces.read()
        samples = [] if face_frame is None else self._sampler.samples(face_frame, now())

        if body_frame is not None:
            self._watch.saw_frame(self._seen_in(body_frame), now())
        else:
            self._watch.saw_nothing(self._sensor.is_available(), now())
        self.status = self._watch.status

        if body_frame is None and face_frame is None:
            sleep(IDLE_SECONDS)
        return samples

    def close(self) -> None:
        self._resources.close()

    def _follow_performer(self, frame: BodyFrame) -> None:
        self._performer = choose_performer(frame.bodies, self._performer)
        if self._performer is not None:
            self._faces.follow(self._performer.tracking_id)

    def _seen_in(self, frame: BodyFrame) -> Status:
        if self._performer is None:
            return NO_BODY
        return TRACKING if self._sampler.has_face_at(frame.stamp) else NO_FACE
