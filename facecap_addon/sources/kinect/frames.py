"""What the sensor reports, copied out of its COM objects. Still in its own camera space and on its own clock."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ...core.streams import Floats

TICKS_PER_SECOND = 10_000_000
FRAME_SECONDS = 1 / 30


@dataclass(frozen=True)
class Body:
    tracking_id: int
    head: tuple[float, float, float]


@dataclass(frozen=True)
class BodyFrame:
    stamp: float
    """Seconds."""
    bodies: tuple[Body, ...]
    """The tracked ones, in no particular order."""


@dataclass(frozen=True, eq=False)
class Face:
    units: Floats
    """(17,), in the SDK's order."""
    orientation: Floats
    """(4,), w last."""
    pivot: Floats
    """(3,), meters."""
    high_quality: bool
    vertices: Floats | None
    """(1347, 3), meters, when asked for."""


@dataclass(frozen=True)
class FaceFrame:
    stamp: float
    """Seconds."""
    face: Face | None


def choose_performer(bodies: Sequence[Body], previous: Body | None) -> Body | None:
    """The same person for as long as they are tracked, else whoever is nearest to the sensor."""
    for body in bodies:
        if previous is not None and body.tracking_id == previous.tracking_id:
            return body
    return min(bodies, key=lambda body: math.hypot(*body.head), default=None)
