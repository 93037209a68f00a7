"""What every source is given and what it gives."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol, runtime_checkable

from ..core.network import ALL_INTERFACES
from ..core.status import Status
from ..core.streams import Stream
from ..formats.record import Note

TRACKERS = ("units", "depth")


@dataclass(frozen=True)
class SourceSettings:
    """Each source reads the fields that concern it."""

    name: str
    host: str = ""
    """The address of a bridge or a phone."""
    port: int = 0
    """0 takes the source's usual port."""
    code: str = ""
    """A bridge's pairing code."""
    path: str = ""
    """The take to replay, or the footage to track."""
    loop: bool = False
    vertices: bool = False
    """Also capture the face mesh."""
    bind: str = ALL_INTERFACES
    body: bool = False
    """Give BODY and STANCE streams too."""
    camera: int = 1
    keep_video: bool = False
    model: str = ""
    """MediaPipe's face model."""
    face: int = 0
    """Which of several, from the left; 0 takes the largest."""
    rate: float = 0.0
    """The frames per second of footage without times."""
    tracker: str = ""
    """The Kinect's, one of TRACKERS: the SDK's 17 units, which is the default, or ARKit's weights from depth."""
    face_model: str = ""
    """An ICT-FaceKit folder for the depth tracker; empty for the built-in model."""
    prior: Sequence[str] = ()
    """The takes from which the depth tracker learns likely expressions."""
    keep_depth: bool = False


class Source(Protocol):
    """Built from SourceSettings. Building and polling raise SourceError for what waiting cannot mend."""

    @property
    def status(self) -> Status: ...

    def poll(self) -> list[Stream]:
        """New samples, timed by `core.clock`. Waits a few milliseconds at most when there are none."""

    def close(self) -> None: ...


@runtime_checkable
class Learner(Protocol):
    """A source that learns its performer's face."""

    def learn(self, lesson: Note) -> None:
        """A lesson has `hold`, the weights being held or None; or an `identity` to start from, and a `key`."""

    def reports(self) -> list[Note]:
        """What it has learned since the last call: an `identity`, with the `key` of the one that it grew from."""
