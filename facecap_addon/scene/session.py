"""One connected performer: the newest sample on the character, and the take in progress."""

from collections import deque
from dataclasses import replace
from math import ceil, inf
from pathlib import Path

from ..capture.catalog import SOURCES
from ..capture.connection import Connection
from ..capture.headless import read_recording
from ..core.clock import now
from ..core.errors import FaceCapError
from ..core.status import NO_FACE, Status
from ..core.streams import FACE, HEAD, Stream, join
from ..pipeline.live import LiveStages
from ..pipeline.performance import Performance
from . import journal, recovery, revision, takes
from .performers import corrections_of, key_of, tuning_of
from .preview import Preview
from .prompts import Prompts
from .properties import FaceCapPerformer as Performer

_SILENCE_SECONDS = 3.0
_CATCH_UP_SAMPLES = 8
"""After a stall only this many pass through the filter. The take has them all."""


class Session:
    def __init__(self, performer: Performer, connection: Connection) -> None:
        self.connection = connection
        self.subject: str | None = (
            (performer.source.subject or None) if connection.settings.name == "livelinkface" else None
        )
        """Whose samples these are; None until the first free one comes."""
        self.recording: Path | None = None
        self.timeline_frame: int | None = None
        """Where the timeline starts to play with the present recording, if it does."""
        self.problem: Status | None = None
        self.prompts = Prompts()
        self.performance = Performance(None, None)
        self.newest: Stream | None = None
        """The last raw face sample."""
        self.delay = 0.0
        """Seconds from that sample's capture to its display."""
        self._key = key_of(performer)
        self._corrections = corrections_of(performer)
        self._stages = LiveStages(tuning_of(performer))
        self.preview = Preview()
        self._revision = revision.current()
        self._recent_times: deque[float] = deque(maxlen=60)
        self._newest_times: dict[str, float] = {}
        self._heard_at = now()

    @property
    def status(self) -> Status:
        status = self.connection.status
        if status.code != "tracking":
            return status
        if SOURCES[self.connection.settings.name].is_app and now() > self._heard_at + _SILENCE_SECONDS:
            remedy = "Start this performer's phone, with a subject name of its own, and check Subject here"
            return Status("no_subject", f"{status.message}, but not {self.subject or 'another phone'}", remedy)
        if self.newest is None or self.newest.measured()[-1]:
            return status
        sends_only_a_head = not self.newest.channels and self.performance.head is not None
        return status if sends_only_a_head else replace(NO_FACE, notes=status.notes)

    @property
    def rate(self) -> float:
        times = self._recent_times
        if len(times) < 2 or now() - times[-1] > 1 or times[-1] <= times[0]:
            return 0.0
        return (len(times) - 1) / (times[-1] - times[0])

    @property
    def is_rolling(self) -> bool:
        recording = self.recording and self.connection.recordings.get(self.recording)
        return bool(recording and now() >= recording.start_at)

    @property
    def prompt(self) -> str:
        """What the performer needs to read from across the room."""
        if recording := self.recording and self.connection.recordings.get(self.recording):
            elapsed = now() - recording.start_at
            return (
                f"Recording in {ceil(-elapsed)}"
                if elapsed < 0
                else f"Recording {elapsed // 60:.0f}:{int(elapsed % 60):02}"
            )
        return self.prompts.text

    def forget_levels(self, performer: Performer) -> None:
        self._stages = LiveStages(tuning_of(performer))

    def update(self, performer: Performer, streams: list[Stream]) -> bool:
        """True if the character was changed."""
        streams = [self._corrections.apply(stream) for stream in streams]
        self.prompts.add_raw(performer, streams)
        if self._revision != revision.current():
            self._revision = revision.current()
            self._corrections = corrections_of(performer)
            self._stages.configure(tuning_of(performer))
            self.restore()
        if self._advance(streams):
            try:
                self.prompts.add_finished(performer, self.performance.face)
            except FaceCapError as error:
                self._note_problem(str(error))
        elif self.preview.is_showing or self.newest is None:
            return False
        self.show(performer)
        return True

    def _advance(self, streams: list[Stream]) -> bool:
        face, head = self.performance.face, self.performance.head
        if parts := self._fresh(streams, FACE):
            self.newest, self._heard_at = parts[-1], now()
            self._recent_times.extend(time for part in parts for time in part.times.tolist())
            self.delay = max(now() - self._recent_times[-1], 0)
            if finished := self._stages.face(_tail(parts)):
                face = finished if len(finished) == 1 else finished.rows(slice(-1, None))
        parts = self._fresh(streams, HEAD)
        if parts and (turns := self._stages.head(_tail(parts))) is not None:
            head = turns[-1:]
        changed = face is not self.performance.face or head is not self.performance.head
        self.performance = Performance(face, head)
        return changed

    def _fresh(self, streams: list[Stream], name: str) -> list[Stream]:
        """A late packet belongs in the take, but showing it would step back in time."""
        fresh = []
        for stream in streams:
            if stream.name == name and stream.times[-1] > self._newest_times.get(name, -inf):
                self._newest_times[name] = stream.times[-1]
                fresh.append(stream)
        return fresh

    def collect_take(self) -> None:
        """List the take, if it has ended."""
        if self.recording not in self.connection.finished or self.recording is None:
            return
        path, self.recording = self.recording, None
        problem = self.connection.finished.pop(path)
        try:
            if take := read_recording(path):
                takes.list_recording(self._key, path, take.duration, self.timeline_frame)
                recovery.ask_for_copy()
            else:
                journal.forget([path])
                problem = problem or "No take was made. It was stopped before any sample came"
        except FaceCapError as error:
            problem = str(error)
        if problem:
            self._note_problem(problem)

    def show(self, performer: Performer) -> None:
        if demonstration := self.prompts.demonstration():
            self.preview.show(performer, demonstration)
        elif not performer.hold_still and (self.performance.face or self.performance.head is not None):
            self.preview.show(performer, self.performance)

    def restore(self) -> None:
        self.preview.restore()

    def _note_problem(self, problem: str) -> None:
        message, _, remedy = problem.partition(". ")
        self.problem = Status("problem", message, remedy)


def _tail(parts: list[Stream]) -> Stream:
    stream = join(parts[-_CATCH_UP_SAMPLES:])
    return stream if len(stream) <= _CATCH_UP_SAMPLES else stream.rows(slice(-_CATCH_UP_SAMPLES, None))
