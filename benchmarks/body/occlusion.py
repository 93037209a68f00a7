"""Which joints the performer's own body hides from the sensor."""

import numpy as np

from facecap_addon.core.streams import Flags, Floats

from .truth import JOINT, SIDES, unit

_RADII = {("SpineBase", "SpineMid"): 0.12, ("SpineMid", "SpineShoulder"): 0.12, ("Neck", "Head"): 0.08} | {
    (start + side, end + side): radius
    for side in SIDES
    for start, end, radius in (
        ("Hip", "Shoulder", 0.06),
        ("Shoulder", "Elbow", 0.045),
        ("Elbow", "Wrist", 0.04),
        ("Wrist", "HandTip", 0.04),
        ("Hip", "Knee", 0.07),
        ("Knee", "Ankle", 0.05),
        ("Ankle", "Foot", 0.04),
    )
}
_BALLS_PER_PART = 9
_OWN_FLESH = 0.13
"""Meters in front of a joint within which a part is what the sensor finds the joint by, and does not hide it."""
_ALWAYS_TRACKED = [JOINT[name] for name in ("SpineBase", "SpineMid", "SpineShoulder", "Neck", "Head")]


def hidden_joints(positions: Floats) -> Flags:
    """(frames, 25) from (frames, 25, 3) with the sensor at the origin. Each part of the body is a row of balls."""
    rays, ranges = unit(positions), np.linalg.norm(positions, axis=-1, keepdims=True)
    shares = np.linspace(0, 1, _BALLS_PER_PART)[:, np.newaxis]
    hidden = np.zeros(positions.shape[:2], bool)
    for (start, end), radius in _RADII.items():
        balls = positions[:, [JOINT[start]]] * (1 - shares) + positions[:, [JOINT[end]]] * shares
        along = rays @ balls.transpose(0, 2, 1)
        squared_miss = (balls**2).sum(axis=-1)[:, np.newaxis] - along**2
        hidden |= ((squared_miss < radius**2) & (along < ranges - _OWN_FLESH)).any(axis=-1)
    hidden[:, _ALWAYS_TRACKED] = False
    return hidden
