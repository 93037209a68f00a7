"""What a source is doing, in words that the panel and the command line both show."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Status:
    code: str
    message: str
    remedy: str = ""
    """Empty when nothing is wrong."""
    fatal: bool = False
    """The source cannot recover by waiting, so the connection ends."""

    def __str__(self) -> str:
        return f"{self.message}. {self.remedy}" if self.remedy else self.message


STARTING = Status("starting", "Starting")
TRACKING = Status("tracking", "Tracking")
NO_FACE = Status("no_face", "No face", "Face the camera, in good light, with nothing covering your face")


class SourceError(Exception):
    """Raised by a source that cannot start or go on."""

    def __init__(self, code: str, message: str, remedy: str) -> None:
        self.status = Status(code, message, remedy, fatal=True)
        super().__init__(str(self.status))
