"""The movements that no optical clip covers. They need no test data."""

import numpy as np

from .puppet import ANKLE_HEIGHT, STANDING, Key, Pose, perform
from .truth import SIDES, Truth

_WAIT: Key = (0.7, {})


def _wrists(x: float, y: float, z: float) -> Pose:
    return {"wristLeft": (x, y, z), "wristRight": (-x, y, z)}


_ARMS_OUT = _wrists(0.54, 0, 0)
_GUARD: Pose = {**_wrists(-0.04, -0.26, 0.03), "fists": (1, 1), "hips": (0, 0, 0.87)}


def t_pose() -> Truth:
    legs = {"ankle" + side: (0.085 * x, 0, ANKLE_HEIGHT) for side, x in SIDES.items()}
    return perform([(4, {})], {**_ARMS_OUT, **legs, "hips": (0, 0, 0.92)})


def head_shake() -> Truth:
    """30 degrees to each side, 1.7 times a second."""
    shakes: list[Key] = [(0.3, {"head": (yaw, 0, 0)}) for yaw in (30, -30) * 5]
    return perform([_WAIT, *shakes, (0.3, STANDING), _WAIT])


def full_turn() -> Truth:
    """To the left, on the spot, in eight pairs of steps."""
    keys = [_WAIT]
    for yaw in range(45, 361, 45):
        for side, x in SIDES.items():
            for behind, lift in ((22.5, 0.06), (0, 0)):
                angle = np.radians(yaw - behind)
                ankle = (0.11 * x * np.cos(angle), 0.11 * x * np.sin(angle), ANKLE_HEIGHT + lift)
                pelvis = yaw - behind / 2 - (22.5 if side == "Left" else 0)
                keys.append(
                    (0.2, {"ankle" + side: ankle, "foot" + side: (yaw - behind, 0, 0), "pelvis": (pelvis, 0, 0)})
                )
    return perform([*keys, _WAIT])


def stretches() -> Truth:
    """Overhead, to both sides, twisting, hands behind the back, toward the toes, and a squat."""
    poses: list[Pose] = [
        _ARMS_OUT,
        _wrists(0.03, -0.04, 0.53),
        {"chest": (0, 0, 35), "hips": (0.06, 0, 0.89)},
        {"chest": (0, 0, -35), "hips": (-0.06, 0, 0.89)},
        {**STANDING, **_ARMS_OUT},
        {"chest": (50, 0, 0), "pelvis": (15, 0, 0)},
        {"chest": (-50, 0, 0), "pelvis": (-15, 0, 0)},
        STANDING,
        _wrists(-0.12, 0.2, -0.4),
        STANDING,
        {"pelvis": (0, -45, 0), "chest": (0, -40, 0), "hips": (0, 0.14, 0.88), **_wrists(0, -0.5, -0.1)},
        STANDING,
        {"pelvis": (0, -25, 0), "hips": (0, 0.2, 0.55), **_wrists(0, -0.5, 0.15)},
        STANDING,
    ]
    return perform([_WAIT, *((0.9, pose) for pose in poses), _WAIT])


def punches() -> Truth:
    """Six straight punches at the sensor, each out in a sixth of a second."""
    keys = [_WAIT]
    for side, x in [*SIDES.items()] * 3:
        out: Pose = {"wrist" + side: (0.16 * x, -0.51, 0.04), "chest": (-25 * x, -5, 0), "head": (25 * x, 0, 0)}
        keys += [(0.17, out), (0.25, {**STANDING, **_GUARD}), (0.39, {})]
    return perform([*keys, _WAIT], _GUARD)


def side_kicks() -> Truth:
    keys = [_WAIT]
    for side, x in SIDES.items():
        ankle, foot = "ankle" + side, "foot" + side
        chambered: Pose = {ankle: (0.12 * x, -0.12, 0.55), foot: (0, 0, 25 * x), "pelvis": (0, 0, 15 * x)}
        keys += [
            (0.4, {"hips": (-0.09 * x, 0, 0.88)}),
            (0.3, chambered),
            (0.2, {ankle: (0.8 * x, -0.03, 0.92), foot: (0, 0, 80 * x), "pelvis": (0, 0, 40 * x)}),
            (0.25, chambered),
            (0.3, {name: STANDING[name] for name in chambered}),
            (0.4, _GUARD),
            _WAIT,
        ]
    return perform(keys, _GUARD)


def soccer_kicks() -> Truth:
    """The foot swings back behind the thigh, then through and across the other leg."""
    keys = [_WAIT]
    for side, x in SIDES.items():
        ankle, foot = "ankle" + side, "foot" + side
        keys += [
            (0.4, {"hips": (-0.08 * x, 0, 0.88), **_wrists(0.35, -0.1, -0.35)}),
            (0.4, {ankle: (0.1 * x, 0.5, 0.55), foot: (0, -110, 0), "pelvis": (15 * x, -12, 0)}),
            (0.3, {ankle: (-0.12 * x, -0.68, 0.45), foot: (0, 25, 0), "pelvis": (-20 * x, 12, 0)}),
            (0.5, {name: STANDING[name] for name in (ankle, foot, "pelvis")}),
            (0.4, STANDING),
            _WAIT,
        ]
    return perform(keys)
