"""A figure 1.75 m tall that is moved by key poses. Its limbs reach for targets, so planted feet are exactly still."""

from collections.abc import Mapping, Sequence

import numpy as np

from facecap_addon.core import rotations
from facecap_addon.core.streams import Floats

from .truth import RATE, SIDES, Truth, assemble, from_axes, turned, unit

Pose = Mapping[str, Sequence[float]]
Key = tuple[float, Pose]
"""The seconds that it takes to get there, and the controls that change."""

ANKLE_HEIGHT = 0.08
STANDING: Pose = {
    # Places are in meters in the world, and angles in degrees: yaw, pitch (backward) and roll (to the right).
    "hips": (0, 0, 0.91),
    "pelvis": (0, 0, 0),
    "chest": (0, 0, 0),  # From the pelvis.
    "head": (0, 0, 0),  # From the chest.
    "ankleLeft": (0.11, 0, ANKLE_HEIGHT),
    "ankleRight": (-0.11, 0, ANKLE_HEIGHT),
    "footLeft": (0, 0, 0),
    "footRight": (0, 0, 0),
    "wristLeft": (0.08, -0.06, -0.52),  # From the shoulder, in the chest's axes.
    "wristRight": (-0.08, -0.06, -0.52),
    "fists": (0, 0),
}
_UPPER_ARM, _FOREARM, _THIGH, _SHIN = 0.29, 0.25, 0.43, 0.41


def perform(keys: Sequence[Key], start: Pose | None = None) -> Truth:
    controls = _eased(keys, {**STANDING, **(start or {})})
    pelvis, bend, nod = (rotations.from_angles(np.radians(controls[name])) for name in ("pelvis", "chest", "head"))
    chest = rotations.multiply(pelvis, bend)
    waist = rotations.multiply(pelvis, rotations.from_angles(np.radians(controls["chest"]) / 2))
    turns = {"SpineBase": pelvis, "SpineMid": waist, "SpineShoulder": chest, "Neck": chest}
    turns["Head"] = rotations.multiply(chest, nod)
    at = {"SpineBase": controls["hips"]}
    at["SpineMid"] = at["SpineBase"] + turned(waist, (0, 0, 0.30))
    at["SpineShoulder"] = at["SpineMid"] + turned(chest, (0, 0, 0.22))
    at["Neck"] = at["SpineShoulder"] + turned(chest, (0, 0, 0.07))
    for side, x in SIDES.items():
        shoulder = at["Shoulder" + side] = at["SpineShoulder"] + turned(chest, (0.18 * x, 0, -0.03))
        wrist = shoulder + turned(chest, controls["wrist" + side])
        elbow_way = turned(chest, _elbow_way(controls["wrist" + side], x))
        at["Elbow" + side], at["Wrist" + side], upper, lower = _reach(
            shoulder, wrist, elbow_way, (_UPPER_ARM, _FOREARM), rest=((x, 0, 0), (0, 1, 0))
        )
        turns |= {"Shoulder" + side: chest, "Elbow" + side: upper, "Wrist" + side: lower, "Hand" + side: lower}

        foot = rotations.from_angles(np.radians(controls["foot" + side]))
        hip = at["Hip" + side] = at["SpineBase"] + turned(pelvis, (0.085 * x, 0, 0))
        knee_way = np.cross(controls["ankle" + side] - hip, turned(foot, (1, 0, 0)))
        at["Knee" + side], at["Ankle" + side], upper, lower = _reach(
            hip, controls["ankle" + side], knee_way, (_THIGH, _SHIN), rest=((0, 0, -1), (0, -1, 0))
        )
        at["Foot" + side] = at["Ankle" + side] + turned(foot, (0, -0.12, -0.055))
        turns |= {"Hip" + side: pelvis, "Knee" + side: upper, "Ankle" + side: lower, "Foot" + side: foot}
    return assemble(at, turns, controls["fists"])


def _eased(keys: Sequence[Key], start: Pose) -> dict[str, Floats]:
    """Each control as (frames, n), moving between poses with the least jerk, as people do."""
    poses = [start]
    for _, changes in keys:
        poses.append({**poses[-1], **changes})
    ends = np.cumsum([0, *(seconds for seconds, _ in keys)])
    progress = np.interp(np.arange(round(ends[-1] * RATE) + 1) / RATE, ends, np.arange(len(ends)))
    before = np.minimum(progress.astype(int), len(keys) - 1)
    part = (progress - before)[:, np.newaxis]
    part = part**3 * (10 - 15 * part + 6 * part**2)
    tables = {name: np.array([pose[name] for pose in poses], float) for name in start}
    return {name: table[before] * (1 - part) + table[before + 1] * part for name, table in tables.items()}


def _elbow_way(wrists: Floats, x: int) -> Floats:
    """Backward in a T-pose and carried along with the arm, then dropped a little as the arm comes forward."""
    along = unit(wrists)
    halfway = unit(along + np.array([x, 0, 0]))
    return np.array([0, 1, 0]) - 2 * halfway * halfway[:, 1:2] + np.minimum(along[:, 1:2], 0) * np.array([0, 0, 2])


def _reach(
    root: Floats, target: Floats, way: Floats, lengths: tuple[float, float], rest: tuple[Sequence[int], Sequence[int]]
) -> tuple[Floats, Floats, Floats, Floats]:
    """The middle joint, the end, and both bones' turns. `rest` is the limb's direction and its `way` in a T-pose."""
    upper, lower = lengths
    along = unit(target - root)
    span = np.minimum(np.linalg.norm(target - root, axis=-1, keepdims=True), upper + lower)
    hinge = unit(np.cross(along, way))
    run = (span**2 + upper**2 - lower**2) / (2 * span)
    middle = root + along * run + np.cross(hinge, along) * np.sqrt(np.maximum(upper**2 - run**2, 0))
    end = root + along * span
    from_rest = rotations.inverse(from_axes(np.array(rest[0], float), np.cross(*np.array(rest, float))))
    first, second = (rotations.multiply(from_axes(bone, hinge), from_rest) for bone in (middle - root, end - middle))
    return middle, end, first, second
