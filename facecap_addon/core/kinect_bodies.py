"""Bodies as the Kinect reports them, live or in a file, and their way into streams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .joints import JOINT_NAMES, STANCE_CHANNELS, from_kinect_axes, kinect_body
from .streams import STANCE, Floats, Stream

_FISTS = {2: 0.0, 3: 1.0, 4: 0.5}
"""By the SDK's HandState: open, closed, and the lasso, which is a fist with two fingers out."""
_NOBODY = np.zeros((len(JOINT_NAMES), 8))

Plane = tuple[float, float, float, float]
NO_FLOOR: Plane = (0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Skeleton:
    joints: Floats
    """(25, 8) in camera space: position, orientation with w first, and tracking state."""
    hands: tuple[int, int] = (0, 0)
    """The SDK's HandState, left then right."""
    floor: Plane = NO_FLOOR


def skeleton_streams(times: Floats, skeletons: Sequence[Skeleton | None], subject: str = "") -> tuple[Stream, Stream]:
    """One person's BODY and STANCE. None is a sample without them."""
    seen = [skeleton or Skeleton(_NOBODY) for skeleton in skeletons]
    joints = np.array([skeleton.joints for skeleton in seen])
    floors = np.array([skeleton.floor for skeleton in seen], float)
    floors[~floors[:, :3].any(axis=1)] = np.nan
    fists = [[_FISTS.get(state, np.nan) for state in skeleton.hands] for skeleton in seen]
    stance = np.hstack([from_kinect_axes(floors[:, :3]), floors[:, 3:], fists]).astype(np.float32)
    body = kinect_body(times, joints[..., :3], joints[..., 3:7], joints[..., 7], subject)
    return body, Stream(STANCE, STANCE_CHANNELS, times, stance, subject)
