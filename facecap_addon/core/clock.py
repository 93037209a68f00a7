"""The clock that all processes on this computer share, and the way a device's time is put on it."""

from time import perf_counter as now

__all__ = ["DeviceClock", "now"]

JUMP_SECONDS = 1.0


class DeviceClock:
    """Moves a device's time stamps onto this computer's clock, keeping their spacing.

    When the device's clock jumps, as after a restart, the time between arrivals stands in for that one step.
    """

    def __init__(self) -> None:
        self._offset = 0.0
        self._newest: tuple[float, float] | None = None

    def local_time(self, stamp: float, arrival: float) -> float:
        if self._newest is None:
            self._offset = arrival - stamp
        else:
            newest_stamp, newest_arrival = self._newest
            step, waited = stamp - newest_stamp, arrival - newest_arrival
            if step < -JUMP_SECONDS or step > waited + JUMP_SECONDS:
                self._offset += waited - step
            elif step <= 0:
                return stamp + self._offset
        self._newest = stamp, arrival
        return stamp + self._offset
