"""What every source is given and what it gives."""

from dataclasses import dataclass
from typing import Protocol

from ..core.network import ALL_INTERFACES
from ..core.status import Status
from ..core.streams import Stream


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


class Source(Protocol):
    """Built from SourceSettings. Building and polling raise SourceError for what waiting cannot mend."""

    @property
    def status(self) -> Status: ...

    def poll(self) -> list[Stream]:
        """New samples, timed by `core.clock`. Waits a few milliseconds at most when there are none."""

    def close(self) -> None: ...
