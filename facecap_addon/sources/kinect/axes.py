"""From the Kinect's camera space (+X the performer's right, +Y up, +Z away from the sensor) to our axes."""

import numpy as np

from ...core.streams import Floats


def convert_points(points: Floats) -> Floats:
    """(..., 3) in camera space to (..., 3) with Z up and the performer's left at +X."""
    return np.stack([-points[..., 0], points[..., 2], points[..., 1]], axis=-1)


def convert_rotation(quaternion: Floats) -> Floats:
    """(4,), w last, to (4,), w first. The SDK's all-zero quaternion means unmeasured, and becomes NaN."""
    if not quaternion.any():
        return np.full(4, np.nan)
    # The change of axes is itself a rotation, so a rotation's axis converts as a point does.
    return np.concatenate([quaternion[3:], convert_points(quaternion[:3])])
