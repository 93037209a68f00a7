"""The statuses that pass by themselves, held steady enough to read."""

from ...core.status import STARTING, Status

NO_SENSOR = Status("no_sensor", "No Kinect found", "Plug in its power supply, and its cable into a USB 3.0 port")
SILENT_SENSOR = Status(
    "no_sensor", "The Kinect sends no frames", "Try a USB 3.0 port with no hub, and put a laptop on mains power"
)
NO_BODY = Status("no_body", "Nobody in view", "Step back until the Kinect sees your upper body, and move your arms")

STARTUP_SECONDS = 6.0
"""A healthy sensor needs several seconds to send its first frame."""
SILENCE_SECONDS = 2.0
STEADY_FRAMES = 10


class StatusWatch:
    def __init__(self, time: float) -> None:
        self.status = STARTING
        self._frame_due = time + STARTUP_SECONDS
        self._contradictions = 0

    def saw_frame(self, seen: Status, time: float) -> None:
        """The status changes only once several frames in a row have contradicted it."""
        self._frame_due = time + SILENCE_SECONDS
        self._contradictions = 0 if seen == self.status else self._contradictions + 1
        if self._contradictions >= STEADY_FRAMES:
            self._show(seen)

    def saw_nothing(self, available: bool, time: float) -> None:
        if time < self._frame_due:
            return
        if not available:
            self._show(NO_SENSOR)
        elif self.status == NO_SENSOR:  # Just plugged in.
            self._frame_due = time + STARTUP_SECONDS
            self._show(STARTING)
        else:
            self._show(SILENT_SENSOR)

    def _show(self, status: Status) -> None:
        self.status = status
        self._contradictions = 0
